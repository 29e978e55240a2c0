package dev.strum.columns.expression;

import dev.strum.columns.Batch;

/** A compiled search for the rows in which a BOOLEAN expression has a given truth value. */
interface Filter {
  /** Those of {@code rows} that match, always in {@code buffer}, which may be their own. */
  Rows select(Batch batch, Rows rows, int[] buffer);
}
