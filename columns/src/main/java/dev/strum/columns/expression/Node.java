package dev.strum.columns.expression;

import dev.strum.columns.Batch;
import dev.strum.columns.Column;

/** A compiled expression. */
interface Node {
  /** One value for each of {@code rows}, in their order. */
  Column evaluate(Batch batch, Rows rows);
}
