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

  private static double round(ScalarFunction function, double value, long digits) {
    if (digits >= 0 && digits <= NarrowDecimals.MAX_POWER) {
      double power = (double) NarrowDecimals.powerOfTen((int) digits);
      double magnitude = Math.abs(value);
      double steps = magnitude * power;
      if (steps < MAX_STEPS) {
        // A quotient of exact doubles is the double nearest that decimal, so comparing with it is
        // comparing printed digits. The error in steps is too small to pick the wrong boundary.
        boolean halves = function == ScalarFunction.ROUND;
        double below = halves ? Math.floor(steps) : Math.rint(steps) - 1;
        double boundary = (below + (halves ? 0.5 : 1)) / power;
        double reached = Double.doubleToRawLongBits(magnitude - boundary) >> 63;
        return Math.copySign((below + 1 + reached) / power, value) + 0.0;
      }
    }
    return Double.isFinite(value)
        ? ExactArithmetic.round(function, BigDecimal.valueOf(value), digits).doubleValue()
        : value;
  }
}
