package dev.strum.columns.expression;

import dev.strum.columns.BytesColumn;
import dev.strum.columns.Column;
import dev.strum.columns.DoubleColumn;
import dev.strum.columns.LongColumn;
import dev.strum.columns.Type;
import dev.strum.columns.expression.Expression.Call;
import dev.strum.columns.expression.Expression.Literal;
import java.util.Arrays;

/**
 * The six comparisons. An operator is the set of outcomes that it accepts, so all six share a loop.
 * Numbers are compared by arithmetic on their bits: the JIT keeps a branch for {@code a < b ? 1 :
 * 0} whenever its early profile was lopsided.
 */
final class Comparisons {
  private static final int BELOW = 1;
  private static final int SAME = 2;
  private static final int ABOVE = 4;
  private static final int ANY = BELOW | SAME | ABOVE;

  private Comparisons() {}

  static Criterion of(Call call) {
    int accepted = accepted(call.function());
    Expression left = call.arguments().get(0);
    Expression right = call.arguments().get(1);
    Type.Layout layout = left.type().layout();
    if (layout == Type.Layout.BYTES) {
      return new Bytes(accepted);
    }
    if (Simplifier.isValue(right)) {
      return Range.of(0, accepted, key((Literal) right));
    }
    if (Simplifier.isValue(left)) {
      int mirrored = (accepted & BELOW) << 2 | (accepted & SAME) | accepted >> 2;
      return Range.of(1, mirrored, key((Literal) left));
    }
    return layout == Type.Layout.LONG ? new Longs(accepted) : new Doubles(accepted);
  }

  /** A long that orders as {@link DoubleColumn#compare} orders {@code value}. */
  static long key(double value) {
    long bits = Double.doubleToLongBits(value);
    long sign = bits >> 63;
    return ((bits & Long.MAX_VALUE) ^ sign) - sign;
  }

  /** A long that orders as a literal does, which is neither NULL nor held as bytes. */
  static long key(Literal literal) {
    Column column = Constant.column(literal);
    return column instanceof LongColumn longs
        ? longs.values()[0]
        : key(((DoubleColumn) column).values()[0]);
  }

  private static int accepted(ScalarFunction function) {
    return switch (function) {
      case EQUAL -> SAME;
      case NOT_EQUAL -> BELOW | ABOVE;
      case LESS -> BELOW;
      case LESS_OR_EQUAL -> BELOW | SAME;
      case GREATER -> ABOVE;
      case GREATER_OR_EQUAL -> SAME | ABOVE;
      default -> throw new IllegalArgumentException(function + " is no comparison");
    };
  }

  /** 1 if {@code left < right}, otherwise 0. */
  private static int isLess(long left, long right) {
    // The floor of half the difference has its sign and cannot overflow.
    return (int) ((((left ^ right) >> 1) - (~left & right)) >>> 63);
  }

  /** 1 if the order of two keys is among those accepted, otherwise 0. */
  private static int accepts(int accepted, long left, long right) {
    return accepted >> (1 - isLess(left, right) + isLess(right, left)) & 1;
  }

  /**
   * One operand against a constant: whether {@code key - origin}, which wraps around, is under a
   * limit. That takes one comparison whatever the operator.
   */
  private record Range(int operand, long origin, long limit, int invert) implements Criterion {
    static Range of(int operand, int accepted, long constant) {
      // An operator that accepts ABOVE is the inverse of one that does not.
      int invert = accepted >> 2;
      return switch (accepted ^ ANY * invert) {
        case BELOW -> new Range(operand, 0, constant, invert);
        case SAME -> new Range(operand, constant - Long.MIN_VALUE, Long.MIN_VALUE + 1, invert);
        default ->
            constant == Long.MAX_VALUE
                ? new Range(operand, 0, Long.MIN_VALUE, invert ^ 1)
                : new Range(operand, 0, constant + 1, invert);
      };
    }

    @Override
    public int narrow(Operands operands, Rows candidates, int flip, int[] matches) {
      return operands.column(operand) instanceof LongColumn
          ? narrow(operands.longs(operand), candidates, flip ^ invert, matches)
          : narrow(operands.doubles(operand), candidates, flip ^ invert, matches);
    }

    private int narrow(long[] values, Rows candidates, int flip, int[] matches) {
      int[] positions = candidates.positions();
      int count = 0;
      for (int i = 0; i < candidates.count(); i++) {
        int row = positions[i];
        matches[count] = row;
        count += isLess(values[row] - origin, limit) ^ flip;
      }
      return count;
    }

    private int narrow(double[] values, Rows candidates, int flip, int[] matches) {
      int[] positions = candidates.positions();
      int count = 0;
      for (int i = 0; i < candidates.count(); i++) {
        int row = positions[i];
        matches[count] = row;
        count += isLess(key(values[row]) - origin, limit) ^ flip;
      }
      return count;
    }
  }

  private record Longs(int accepted) implements Criterion {
    @Override
    public int narrow(Operands operands, Rows candidates, int flip, int[] matches) {
      long[] left = operands.longs(0);
      long[] right = operands.longs(1);
      int[] positions = candidates.positions();
      int count = 0;
      for (int i = 0; i < candidates.count(); i++) {
        int row = positions[i];
        matches[count] = row;
        count += accepts(accepted, left[row], right[row]) ^ flip;
      }
      return count;
    }
  }

  private record Doubles(int accepted) implements Criterion {
    @Override
    public int narrow(Operands operands, Rows candidates, int flip, int[] matches) {
      double[] left = operands.doubles(0);
      double[] right = operands.doubles(1);
      int[] positions = candidates.positions();
      int count = 0;
      for (int i = 0; i < candidates.count(); i++) {
        int row = positions[i];
        matches[count] = row;
        count += accepts(accepted, key(left[row]), key(right[row])) ^ flip;
      }
      return count;
    }
  }

  private record Bytes(int accepted) implements Criterion {
    @Override
    public int narrow(Operands operands, Rows candidates, int flip, int[] matches) {
      BytesColumn left = operands.bytes(0);
      BytesColumn right = operands.bytes(1);
      boolean needsOrder = accepted != SAME && accepted != (BELOW | ABOVE);
      int[] positions = candidates.positions();
      int count = 0;
      for (int i = 0; i < candidates.count(); i++) {
        int row = positions[i];
        int order = needsOrder ? left.compare(row, right, row) : equal(left, right, row) ? 0 : 1;
        matches[count] = row;
        count += (accepted >> (1 + Integer.signum(order)) & 1) ^ flip;
      }
      return count;
    }

    private static boolean equal(BytesColumn left, BytesColumn right, int row) {
      return Arrays.equals(
          left.data(),
          left.offsets()[row],
          left.offsets()[row + 1],
          right.data(),
          right.offsets()[row],
          right.offsets()[row + 1]);
    }
  }
}
