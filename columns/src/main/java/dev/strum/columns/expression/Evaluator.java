package dev.strum.columns.expression;

import dev.strum.columns.Batch;
import dev.strum.columns.Column;

/** A runnable expression. It may keep scratch space, so one thread uses it at a time. */
@FunctionalInterface
public interface Evaluator {
  /**
   * The expression's value for each row.
   *
   * @throws dev.strum.columns.UserException if a row has none, as on overflow or a failed cast
   */
  Column evaluate(Batch batch);
}
