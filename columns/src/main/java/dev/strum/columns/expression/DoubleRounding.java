package dev.strum.columns.expression;

import dev.strum.columns.Column;
import java.math.BigDecimal;

/**
 * ROUND and TRUNCATE of a FLOAT or DOUBLE. They work on the decimal digits that the number prints
 * as, so 1.005 rounds to 1.01 although the nearest double is a little below it.
 */
final class DoubleRounding {
  /** Below this, a count of steps and a half has at most 15 digits, which a double prints back. */
  private static final double MAX_STEPS = 1e14;

  private DoubleRounding() {}

  static Column apply(Operands operands) {
    ScalarFunction function = operands.call().function();
    double[] values = operands.doubles(0);
    long[] digits = operands.longs(1);
    double[] results = new double[operands.size()];
    for (int row = 0; row < results.length; row++) {
      results[row] = round(function, values[row], digits[row]);
    }
    return operands.result(results);
  }

  /** The cast to a narrow DECIMAL, for {@link Kernel#attempt}. */
  static Column toDecimal(Operands operands) {
    double power = (double) NarrowDecimals.powerOfTen(operands.call().type().scale());
    double[] values = operands.doubles(0);
    long[] results = new long[operands.size()];
    for (int row = 0; row < results.length; row++) {
      if (Math.abs(values[row]) * power < MAX_STEPS) {
        results[row] = (long) steps(values[row], power, true);
      } else {
        operands.giveUpUnlessNull(row);
      }
    }
    return IntegerArithmetic.checked(operands, results);
  }

  /**
   * The value times a power of ten, rounded half up or else toward zero.
   *
   * <p>A quotient of exact doubles is the double nearest that decimal, so to compare with it is to
   * compare printed digits. The product errs by too little to pick the wrong boundary.
   */
  private static double steps(double value, double power, boolean halfUp) {
    double magnitude = Math.abs(value);
    double above = halfUp ? Math.floor(magnitude * power) + 1 : Math.rint(magnitude * power);
    double boundary = (halfUp ? above - 0.5 : above) / power;
    long fallsShort = Double.doubleToRawLongBits(magnitude - boundary) >>> 63;
    // Adding zero turns -0 into 0, since a decimal has only one.
    return Math.copySign(above - (double) fallsShort, value) + 0.0;
  }

  private static double round(ScalarFunction function, double value, long digits) {
    if (digits >= 0 && digits <= NarrowDecimals.MAX_POWER) {
      double power = (double) NarrowDecimals.powerOfTen((int) digits);
      if (Math.abs(value) * power < MAX_STEPS) {
        return steps(value, power, function == ScalarFunction.ROUND) / power;
      }
    }
    return Double.isFinite(value)
        ? ExactArithmetic.round(function, BigDecimal.valueOf(value), digits).doubleValue()
        : value;
  }
}
