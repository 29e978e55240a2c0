package dev.strum.columns.expression;

import dev.strum.columns.LongColumn;

/** Turns expressions into loops over columns. */
public final class Expressions {
  private Expressions() {}

  public static Evaluator evaluator(Expression expression) {
    if (expression instanceof Expression.Reference reference) {
      return batch -> batch.column(reference.index());
    }
    throw new UnsupportedOperationException(expression.toString());
  }

  public static Condition condition(Expression expression) {
    Evaluator evaluator = evaluator(expression);
    return (batch, positions) -> {
      LongColumn truths = (LongColumn) evaluator.evaluate(batch);
      int count = 0;
      for (int row = 0; row < batch.size(); row++) {
        if (!truths.isNull(row) && truths.values()[row] != 0) {
          positions[count++] = row;
        }
      }
      return count;
    };
  }
}
