/**
 * Reads a script. {@code StatementParser} reads the statements itself, and leaves the queries,
 * expressions and types in them to Calcite's grammar, over {@code Tokens} that are respelled where
 * the dialect differs.
 */
package dev.strum.engine.sql.parser;
