/**
 * Turns SQL text into plans. This is the only package that sees Calcite.
 *
 * <p>Calcite reads the text into a syntax tree. The binders here resolve its names, give it types
 * by Flink's rules and follow its event times, straight into {@link dev.strum.engine.plan} records.
 * They work on the tree, not on Calcite's relational algebra, because the tree still knows where
 * each word stood, nothing has been folded by other rules than our kernels', and a short run does
 * not wait for a planner to load. They refuse whatever they do not recognise.
 */
package dev.strum.engine.sql;
