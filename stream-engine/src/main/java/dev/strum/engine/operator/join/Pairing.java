package dev.strum.engine.operator.join;

import dev.strum.columns.Batch;
import dev.strum.columns.Column;
import dev.strum.columns.expression.Expression;
import dev.strum.engine.operator.RowFilter;
import dev.strum.engine.plan.Step;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes a join's result rows out of positions in its two sides. */
final class Pairing {
  private final Step.Join step;
  private final List<Integer> conditionColumns;
  private final @Nullable RowFilter condition;

  Pairing(Step.Join step) {
    this.step = step;
    conditionColumns = Expression.columnsOf(step.condition().stream().toList());
    condition = step.condition().map(c -> new RowFilter(c.over(conditionColumns))).orElse(null);
  }

  /** Narrows the pairs, in place, to those that meet the join's condition, and counts them. */
  int filter(Batch left, int[] leftRows, Batch right, int[] rightRows, int count) {
    if (condition == null) {
      return count;
    }
    int kept = condition.select(gather(conditionColumns, left, leftRows, right, rightRows, count));
    int[] positions = condition.positions();
    for (int i = 0; i < kept; i++) {
      leftRows[i] = leftRows[positions[i]];
      rightRows[i] = rightRows[positions[i]];
    }
    return kept;
  }

  Batch pairs(Batch left, int[] leftRows, Batch right, int[] rightRows, int count) {
    return gather(step.results(), left, leftRows, right, rightRows, count);
  }

  /** Rows of one side, with NULL for any column of the other. */
  Batch alone(boolean isLeft, Batch side, int[] rows) {
    List<Column> columns =
        step.results().stream()
            .map(
                column ->
                    isLeft(column) == isLeft
                        ? side.column(withinSide(column)).gather(rows, rows.length)
                        : Column.ofNulls(step.input().field(column).type(), rows.length))
            .toList();
    return new Batch(columns, rows.length);
  }

  private Batch gather(
      List<Integer> wanted, Batch left, int[] leftRows, Batch right, int[] rightRows, int count) {
    List<Column> columns =
        wanted.stream()
            .map(
                column ->
                    isLeft(column)
                        ? left.column(column).gather(leftRows, count)
                        : right.column(withinSide(column)).gather(rightRows, count))
            .toList();
    return new Batch(columns, count);
  }

  private boolean isLeft(int column) {
    return column < step.leftWidth();
  }

  private int withinSide(int column) {
    return isLeft(column) ? column : column - step.leftWidth();
  }
}
