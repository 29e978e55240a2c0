/**
 * Turns SQL text into plans. This is the only package that sees Calcite.
 *
 * <p>Calcite reads the text into a syntax tree. The binders here resolve its names, give it types
 * by Flink's rules and follow its event times, straight into {@link dev.strum.engine.plan} records.
 * They work on the tree, not on Calcite's relational algebra, because the tree still knows where
 * each word stood, nothing has been folded by other rules than our kernels', and a short run does
 * not wait for a planner to load. They refuse whatever they do not recognise.
 *
 * <p>A script goes from {@code SqlCompiler} through these, each with its helpers:
 *
 * <ol>
 *   <li>{@code StatementParser} reads it: {@code Tokens}, {@code ReservedWords}, {@code Grammar},
 *       {@code SyntaxErrors}.
 *   <li>{@code StatementBinder} keeps the {@code Catalog}, with {@code TableBinder} for tables,
 *       {@code InsertBinder}, and for streams {@code StreamBinder}, {@code LastingQueryBinder} and
 *       {@code KnownStreams}.
 *   <li>{@code QueryBinder} binds queries: {@code SelectBinder}, {@code FromBinder}, {@code
 *       Windowing}, {@code Grouping}. They make a {@code Query}, and of that a {@code Relation},
 *       which is a plan with a {@code TimeRole} for each column.
 *   <li>{@code JoinPlanner} places conditions and orders joins: {@code Joins}, {@code JoinBounds}.
 *   <li>{@code ExpressionBinder} binds values: {@code Functions} and its tables by name, {@code
 *       SpanBinder} for intervals, {@code Conversions} for types.
 * </ol>
 */
package dev.strum.engine.sql;
