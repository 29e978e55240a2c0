/**
 * Turns SQL text into plans. Only this package and those below it see Calcite.
 *
 * <p>Calcite reads the text into a syntax tree. The binders here resolve its names, give it types
 * by Flink's rules and follow its event times, straight into {@link dev.strum.engine.plan} records.
 * They work on the tree, not on Calcite's relational algebra, because the tree still knows where
 * each word stood, nothing has been folded by other rules than our kernels', and a short run does
 * not wait for a planner to load. They refuse whatever they do not recognise.
 *
 * <p>This package has the statements. {@code SqlCompiler} hands each to {@code StatementBinder},
 * which keeps the {@code Catalog}, with a binder for each kind. The rest stands in layers, of which
 * each imports only those after it:
 *
 * <ol>
 *   <li>{@code query} binds a query's clauses.
 *   <li>{@code join}, {@code match} and {@code aggregate} make the steps that hold state, with the
 *       windows and orders of {@code sequence}.
 *   <li>{@code expression} binds the values in them.
 *   <li>{@code relation} is what those steps take and give: plans, with their times.
 *   <li>{@code function} has the functions by name, and {@code value} constants and conversions.
 *   <li>{@code parser} reads the text into {@code syntax}.
 * </ol>
 *
 * <p>What is public in the layers is so for one another, and not for the rest of the engine.
 */
package dev.strum.engine.sql;
