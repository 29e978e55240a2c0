package dev.strum.columns.expression;

import dev.strum.columns.Batch;

/** A runnable BOOLEAN expression. It may keep scratch space, so one thread uses it at a time. */
@FunctionalInterface
public interface Condition {
  /**
   * Finds the rows for which the expression is true.
   *
   * @param positions receives those rows, in order; at least as long as the batch
   * @return how many there are
   */
  int select(Batch batch, int[] positions);
}
