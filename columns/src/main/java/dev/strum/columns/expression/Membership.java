package dev.strum.columns.expression;

import dev.strum.columns.Column;
import dev.strum.columns.LongColumn;
import dev.strum.columns.Type;
import dev.strum.columns.expression.Expression.Literal;
import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import java.util.List;
import java.util.stream.Stream;

/** IN, over literals other than NULL. */
final class Membership {
  /** In a sparse table most searches end at their first slot. */
  private static final float LOAD_FACTOR = 0.1f;

  private Membership() {}

  static Criterion of(Expression.Call call) {
    Stream<Literal> members = call.arguments().stream().skip(1).map(Literal.class::cast);
    if (call.arguments().get(0).type().layout() == Type.Layout.BYTES) {
      return new Sorted(
          members.map(Constant::column).sorted((a, b) -> a.compare(0, b, 0)).toList());
    }
    return new Hashed(
        new LongOpenHashSet(members.mapToLong(Comparisons::key).toArray(), LOAD_FACTOR));
  }

  private record Hashed(LongOpenHashSet keys) implements Criterion {
    @Override
    public int narrow(Operands operands, Rows candidates, int flip, int[] matches) {
      long[] longs = operands.column(0) instanceof LongColumn column ? column.values() : null;
      int[] positions = candidates.positions();
      int count = 0;
      for (int i = 0; i < candidates.count(); i++) {
        int row = positions[i];
        long key = longs != null ? longs[row] : Comparisons.key(operands.doubles(0)[row]);
        matches[count] = row;
        count += (keys.contains(key) ? 1 : 0) ^ flip;
      }
      return count;
    }
  }

  private record Sorted(List<Column> members) implements Criterion {
    @Override
    public int narrow(Operands operands, Rows candidates, int flip, int[] matches) {
      Column values = operands.column(0);
      int[] positions = candidates.positions();
      int count = 0;
      for (int i = 0; i < candidates.count(); i++) {
        int row = positions[i];
        matches[count] = row;
        count += (contains(values, row) ? 1 : 0) ^ flip;
      }
      return count;
    }

    private boolean contains(Column values, int row) {
      int low = 0;
      int high = members.size();
      while (low < high) {
        int middle = (low + high) >>> 1;
        int order = values.compare(row, members.get(middle), 0);
        if (order == 0) {
          return true;
        } else if (order < 0) {
          high = middle;
        } else {
          low = middle + 1;
        }
      }
      return false;
    }
  }
}
