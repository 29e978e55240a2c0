/**
 * Functions of many rows: {@code Grouping} for GROUP BY, and {@code OverBinder} for OVER. Both
 * leave the call of an aggregate to {@code AggregateBinder}.
 */
package dev.strum.engine.sql.aggregate;
