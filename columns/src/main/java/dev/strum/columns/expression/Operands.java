package dev.strum.columns.expression;

import dev.strum.columns.Batch;
import dev.strum.columns.BytesColumn;
import dev.strum.columns.Column;
import dev.strum.columns.DoubleColumn;
import dev.strum.columns.LongColumn;
import dev.strum.columns.Type;
import dev.strum.columns.WideDecimals;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The evaluated arguments of a call, as columns of one size. */
final class Operands {
  private final Expression.Call call;
  private final Column[] columns;

  Operands(Expression.Call call, List<Node> arguments, Batch batch, Rows rows) {
    this.call = call;
    columns = new Column[arguments.size()];
    for (int i = 0; i < columns.length; i++) {
      columns[i] = arguments.get(i).evaluate(batch, rows);
    }
  }

  Expression.Call call() {
    return call;
  }

  int count() {
    return columns.length;
  }

  int size() {
    return columns[0].size();
  }

  Type type(int index) {
    return call.arguments().get(index).type();
  }

  Column column(int index) {
    return columns[index];
  }

  long[] longs(int index) {
    return ((LongColumn) columns[index]).values();
  }

  /** An integer's or a DECIMAL's digits, for {@link Kernel#attempt}: a wide one may not fit. */
  long[] unscaled(int index) {
    if (!(columns[index] instanceof BytesColumn wide)) {
      return longs(index);
    }
    long[] values = new long[size()];
    for (int row = 0; row < values.length; row++) {
      if (!wide.isNull(row)) {
        values[row] = WideDecimals.lowWord(wide, row);
        if (WideDecimals.highWord(wide, row) != values[row] >> 63) {
          giveUpUnlessNull(row);
        }
      }
    }
    return values;
  }

  double[] doubles(int index) {
    return ((DoubleColumn) columns[index]).values();
  }

  BytesColumn bytes(int index) {
    return (BytesColumn) columns[index];
  }

  /** Whether any operand is NULL in this row. */
  boolean isNull(int row) {
    for (Column column : columns) {
      if (column.isNull(row)) {
        return true;
      }
    }
    return false;
  }

  /** Leaves the batch to the exact path of {@link Kernel#attempt}, unless this row is NULL. */
  void giveUpUnlessNull(int row) {
    if (!isNull(row)) {
      throw new ArithmeticException();
    }
  }

  /** These values, NULL where any operand is. */
  LongColumn result(long[] values) {
    return new LongColumn(values, size(), nulls());
  }

  /** These values, NULL where any operand is, and rounded in place if the call gives a FLOAT. */
  DoubleColumn result(double[] values) {
    int size = size();
    if (call.type().kind() == Type.Kind.FLOAT) {
      for (int row = 0; row < size; row++) {
        values[row] = (float) values[row];
      }
    }
    return new DoubleColumn(values, size, nulls());
  }

  /** The rows in which any operand is NULL. */
  boolean @Nullable [] nulls() {
    boolean[] union = null;
    for (Column column : columns) {
      boolean[] nulls = column.nulls();
      if (nulls != null) {
        union = union == null ? nulls : either(union, nulls, size());
      }
    }
    return union;
  }

  @SuppressWarnings("ShortCircuitBoolean") // Without a branch, the loop vectorizes.
  private static boolean[] either(boolean[] left, boolean[] right, int size) {
    boolean[] union = new boolean[size];
    for (int row = 0; row < size; row++) {
      union[row] = left[row] | right[row];
    }
    return union;
  }
}
