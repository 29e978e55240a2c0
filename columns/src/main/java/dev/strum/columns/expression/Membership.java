package dev.strum.columns.expression;

import dev.strum.columns.BytesColumn;
import dev.strum.columns.Column;
import dev.strum.columns.DoubleColumn;
import dev.strum.columns.LongColumn;
import it.unimi.dsi.fastutil.longs.Long2ObjectOpenHashMap;
import java.util.ArrayList;
import java.util.List;

/** IN, over literals other than NULL. */
final class Membership implements Criterion {
  /** In a sparse table nearly every search ends at its first slot, and so is predictable. */
  private static final float LOAD_FACTOR = 0.05f;

  /** Columns of one row, by {@link #key}. */
  private final Long2ObjectOpenHashMap<List<Column>> members;

  Membership(Expression.Call call) {
    List<Expression> literals = call.arguments().subList(1, call.arguments().size());
    members = new Long2ObjectOpenHashMap<>(literals.size(), LOAD_FACTOR);
    for (Expression literal : literals) {
      Column member = Constant.column((Expression.Literal) literal);
      members.computeIfAbsent(key(member, 0), key -> new ArrayList<>()).add(member);
    }
  }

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
    List<Column> alike = members.get(key(values, row));
    if (alike == null || !(values instanceof BytesColumn)) {
      return alike != null;
    }
    for (Column member : alike) {
      if (values.compare(row, member, 0) == 0) {
        return true;
      }
    }
    return false;
  }

  /** The same for equal values. It identifies a number, but is only a hash of bytes. */
  private static long key(Column column, int row) {
    if (column instanceof BytesColumn bytes) {
      long hash = 0;
      for (int i = bytes.offsets()[row]; i < bytes.offsets()[row + 1]; i++) {
        hash = 31 * hash + bytes.data()[i];
      }
      return hash;
    }
    return column instanceof LongColumn longs
        ? longs.values()[row]
        : Double.doubleToLongBits(((DoubleColumn) column).values()[row] + 0.0);
  }
}
