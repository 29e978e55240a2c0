package dev.strum.columns.expression;

import dev.strum.columns.Batch;
import dev.strum.columns.Column;
import dev.strum.columns.LongColumn;
import java.util.Arrays;
import java.util.List;

/**
 * The value of AND or OR.
 *
 * @param decisive the value of an argument that settles a row: FALSE for AND, TRUE for OR
 */
record Connective(List<Node> arguments, boolean decisive) implements Node {
  @Override
  public Column evaluate(Batch batch, Rows rows) {
    int neutral = decisive ? 0 : 1;
    long[] truths = new long[batch.size()];
    Arrays.fill(truths, neutral);
    boolean[] nulls = new boolean[batch.size()];
    boolean anyNulls = false;
    int[] buffer = new int[rows.count()];
    Rows open = rows;
    for (Node argument : arguments) {
      LongColumn column = (LongColumn) argument.evaluate(batch, open);
      long[] values = column.values();
      int[] positions = open.positions();
      int count = 0;
      for (int i = 0; i < open.count(); i++) {
        int row = positions[i];
        boolean isNull = column.isNull(i);
        int settles = ((int) values[i] ^ neutral) & (isNull ? 0 : 1);
        truths[row] = neutral ^ settles;
        nulls[row] = (nulls[row] || isNull) && settles == 0;
        buffer[count] = row;
        count += settles ^ 1;
      }
      open = new Rows(buffer, count);
      anyNulls |= column.nulls() != null;
    }
    return rows.of(new LongColumn(truths, batch.size(), anyNulls ? nulls : null));
  }
}
