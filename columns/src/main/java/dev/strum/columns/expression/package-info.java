/**
 * Scalar expressions, and a vectorized interpreter for them.
 *
 * <p>An expression compiles to a tree of {@code Node}s, which give values, and {@code Filter}s,
 * which find rows. Both are told which rows of a batch to look at and touch no others, so a row
 * that CASE or AND has settled can raise no error. Under them, a {@code Kernel} is the loop of one
 * function, and a {@code Criterion} the loop of one predicate.
 *
 * <p>{@code Expressions} is the way in. A new function needs a {@code ScalarFunction}, a kernel,
 * and a line in {@code Nodes}, which picks the kernel for each. A {@code RowFunction} is the
 * easiest kernel to write.
 */
package dev.strum.columns.expression;
