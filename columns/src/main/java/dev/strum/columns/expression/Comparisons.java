package dev.strum.columns.expression;

import dev.strum.columns.BytesColumn;
import dev.strum.columns.Column;
import dev.strum.columns.DoubleColumn;
import dev.strum.columns.LongColumn;
import dev.strum.columns.Type;
import dev.strum.columns.expression.Expression.Call;
import dev.strum.columns.expression.Expression.Literal;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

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
    Criterion special = null;
    if (Simplifier.isValue(right)) {
      special = againstConstant(0, accepted, Constant.column((Literal) right));
    } else if (Simplifier.isValue(left)) {
      int mirrored = (accepted & BELOW) << 2 | (accepted & SAME) | accepted >> 2;
      special = againstConstant(1, mirrored, Constant.column((Literal) left));
    }
    if (special != null) {
      return special;
    }
    return layout == Type.Layout.LONG ? new Longs(accepted) : new Doubles(accepted);
  }

  /** A loop that asks of each value only whether it is under a limit, if that will do. */
  private static @Nullable Criterion againstConstant(int operand, int accepted, Column constant) {
    // An operator that accepts ABOVE is the inverse of one that does not.
    int invert = accepted >> 2;
    int plain = invert == 0 ? accepted : accepted ^ ANY;
    if (constant instanceof LongColumn longs) {
      long value = longs.values()[0];
      return switch (plain) {
        case BELOW -> new LongsUnder(operand, 0, value, invert);
        case SAME -> new LongsUnder(operand, value - Long.MIN_VALUE, Long.MIN_VALUE + 1, invert);
        default -> value == Long.MAX_VALUE ? null : new LongsUnder(operand, 0, value + 1, invert);
      };
    }
    double value = ((DoubleColumn) constant).values()[0];
    if (plain == SAME || !Double.isFinite(value)) {
      return null;
    }
    double limit = plain == BELOW ? value : Math.nextUp(value);
    return new DoublesUnder(operand, limit == 0 ? -0.0 : limit, invert);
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

  /** 1 if the sign bit is set, otherwise 0. A NaN counts as positive. */
  private static int isNegative(double value) {
    return (int) (Double.doubleToLongBits(value) >>> 63);
  }

  /** 1 if an order of -1, 0 or 1 is among those accepted, otherwise 0. */
  private static int accepts(int accepted, int order) {
    return accepted >> (1 + order) & 1;
  }

  private interface OfNumbers extends Criterion {
    @Override
    default boolean toleratesNulls() {
      return true;
    }
  }

  /** Tests {@code value - origin}, which wraps around, so that equality is one comparison too. */
  private record LongsUnder(int operand, long origin, long limit, int invert) implements OfNumbers {
    @Override
    public int narrow(Operands operands, Rows candidates, int flip, int[] matches) {
      long[] values = operands.longs(operand);
      int[] positions = candidates.positions();
      int inversion = flip ^ invert;
      int count = 0;
      for (int i = 0; i < candidates.count(); i++) {
        int row = positions[i];
        matches[count] = row;
        count += isLess(values[row] - origin, limit) ^ inversion;
      }
      return count;
    }
  }

  /** A limit of zero must be -0, since {@code -0.0 - 0.0} has its sign bit set. */
  private record DoublesUnder(int operand, double limit, int invert) implements OfNumbers {
    @Override
    public int narrow(Operands operands, Rows candidates, int flip, int[] matches) {
      double[] values = operands.doubles(operand);
      int[] positions = candidates.positions();
      int inversion = flip ^ invert;
      int count = 0;
      if (candidates.count() == operands.size()) {
        // The first condition of a query sees every row, and so is most of a filter's work.
        for (int row = 0, size = operands.size(); row < size; row++) {
          matches[count] = row;
          count += isNegative(values[row] - limit) ^ inversion;
        }
        return count;
      }
      for (int i = 0; i < candidates.count(); i++) {
        int row = positions[i];
        matches[count] = row;
        count += isNegative(values[row] - limit) ^ inversion;
      }
      return count;
    }
  }

  private record Longs(int accepted) implements OfNumbers {
    @Override
    public int narrow(Operands operands, Rows candidates, int flip, int[] matches) {
      long[] left = operands.longs(0);
      long[] right = operands.longs(1);
      int[] positions = candidates.positions();
      int count = 0;
      for (int i = 0; i < candidates.count(); i++) {
        int row = positions[i];
        matches[count] = row;
        count +=
            accepts(accepted, isLess(right[row], left[row]) - isLess(left[row], right[row])) ^ flip;
      }
      return count;
    }
  }

  private record Doubles(int accepted) implements OfNumbers {
    @Override
    public int narrow(Operands operands, Rows candidates, int flip, int[] matches) {
      double[] left = operands.doubles(0);
      double[] right = operands.doubles(1);
      int[] positions = candidates.positions();
      int count = 0;
      for (int i = 0; i < candidates.count(); i++) {
        int row = positions[i];
        double difference = left[row] - right[row] + 0.0;
        int order =
            Double.isNaN(difference)
                ? DoubleColumn.compare(left[row], right[row])
                : isNegative(0.0 - difference) - isNegative(difference);
        matches[count] = row;
        count += accepts(accepted, order) ^ flip;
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
        count += accepts(accepted, Integer.signum(order)) ^ flip;
      }
      return count;
    }

    /** Names and ids tend to differ at their ends, so the last byte is tried first. */
    private static boolean equal(BytesColumn left, BytesColumn right, int row) {
      int leftEnd = left.offsets()[row + 1];
      int rightEnd = right.offsets()[row + 1];
      int length = leftEnd - left.offsets()[row];
      return length == rightEnd - right.offsets()[row]
          && (length == 0 || left.data()[leftEnd - 1] == right.data()[rightEnd - 1])
          && Arrays.equals(
              left.data(), leftEnd - length, leftEnd, right.data(), rightEnd - length, rightEnd);
    }
  }
}
