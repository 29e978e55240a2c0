package dev.strum.engine.operator;

import dev.strum.columns.Batch;
import dev.strum.columns.expression.Condition;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.Expressions;
import it.unimi.dsi.fastutil.ints.IntArrays;

/** A condition, with the list of positions that it reuses from batch to batch. */
public final class RowFilter {
  private final Condition condition;
  private int[] positions = new int[0];

  public RowFilter(Expression condition) {
    this.condition = Expressions.condition(condition);
  }

  /** Counts the rows that pass, and leaves them in {@link #positions}. */
  public int select(Batch batch) {
    positions = IntArrays.ensureCapacity(positions, batch.size(), 0);
    return condition.select(batch, positions);
  }

  public int[] positions() {
    return positions;
  }
}
