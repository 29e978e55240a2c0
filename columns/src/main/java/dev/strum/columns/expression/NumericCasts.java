package dev.strum.columns.expression;

import dev.strum.columns.Column;
import dev.strum.columns.Type;
import org.jspecify.annotations.Nullable;

/** Fast loops for casts between numbers, for {@link Kernel#attempt}. */
final class NumericCasts {
  /** Every long up to this magnitude is a double. */
  private static final long MAX_EXACT = 1L << 53;

  private static final double LONG_LIMIT = 0x1p63;

  private NumericCasts() {}

  /** For a cast whose two types are each a number or BOOLEAN. */
  static @Nullable Kernel kernel(Expression.Call call) {
    Type from = call.arguments().get(0).type();
    Type to = call.type();

    if (from.layout() == Type.Layout.DOUBLE) {
      return switch (to.kind()) {
        case DOUBLE -> operands -> operands.column(0);
        case FLOAT -> operands -> operands.result(operands.doubles(0).clone());
        case DECIMAL -> to.layout() == Type.Layout.LONG ? DoubleRounding::toDecimal : null;
        case BOOLEAN -> null;
        default -> NumericCasts::truncate;
      };
    }
    if (to.layout() == Type.Layout.DOUBLE) {
      return from.scale() == 0 && to.kind() == Type.Kind.DOUBLE
          ? NumericCasts::widen
          : NumericCasts::unscale;
    }
    if (to.isInteger() && from.scale() == 0) {
      return operands -> IntegerArithmetic.checked(operands, operands.unscaled(0));
    }
    return to.kind() == Type.Kind.DECIMAL ? NarrowDecimals.kernel(call) : null;
  }

  private static Column widen(Operands operands) {
    long[] values = operands.unscaled(0);
    double[] results = new double[operands.size()];
    for (int row = 0; row < results.length; row++) {
      results[row] = (double) values[row];
    }
    return operands.result(results);
  }

  private static Column unscale(Operands operands) {
    double divisor = (double) NarrowDecimals.powerOfTen(operands.type(0).scale());
    long[] values = operands.unscaled(0);
    double[] results = new double[operands.size()];
    for (int row = 0; row < results.length; row++) {
      if (values[row] > MAX_EXACT || values[row] < -MAX_EXACT) {
        operands.giveUpUnlessNull(row);
      }
      results[row] = (double) values[row] / divisor;
    }
    return operands.result(results);
  }

  private static Column truncate(Operands operands) {
    double[] values = operands.doubles(0);
    long[] results = new long[operands.size()];
    for (int row = 0; row < results.length; row++) {
      if (Math.abs(values[row]) < LONG_LIMIT) {
        results[row] = (long) values[row];
      } else {
        operands.giveUpUnlessNull(row);
      }
    }
    return IntegerArithmetic.checked(operands, results);
  }
}
