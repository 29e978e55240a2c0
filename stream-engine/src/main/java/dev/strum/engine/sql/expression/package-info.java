/**
 * Makes typed expressions of syntax, with the names of a {@code Scope}. Aggregates and subqueries
 * are only recognised here, and are bound by the query that they stand in.
 */
package dev.strum.engine.sql.expression;
