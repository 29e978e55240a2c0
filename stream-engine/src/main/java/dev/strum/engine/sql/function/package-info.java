/**
 * Functions and operators over arguments that are bound already. {@code Functions} finds them by
 * name, in a table to which each family adds its own.
 */
package dev.strum.engine.sql.function;
