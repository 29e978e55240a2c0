package dev.strum.columns.expression;

import dev.strum.columns.Column;

/** Functions of FLOATs and DOUBLEs. None can fail, so NULL slots are computed like any other. */
final class DoubleArithmetic {
  private static final double LN_2 = Math.log(2);

  private DoubleArithmetic() {}

  static Kernel kernel(Expression.Call call) {
    return switch (call.function()) {
      case ADD -> DoubleArithmetic::add;
      case SUBTRACT -> DoubleArithmetic::subtract;
      case MULTIPLY -> DoubleArithmetic::multiply;
      case DIVIDE -> DoubleArithmetic::divide;
      default -> DoubleArithmetic::other;
    };
  }

  private static Column add(Operands operands) {
    double[] left = operands.doubles(0);
    double[] right = operands.doubles(1);
    double[] results = new double[operands.size()];
    for (int row = 0; row < results.length; row++) {
      results[row] = left[row] + right[row];
    }
    return operands.result(results);
  }

  private static Column subtract(Operands operands) {
    double[] left = operands.doubles(0);
    double[] right = operands.doubles(1);
    double[] results = new double[operands.size()];
    for (int row = 0; row < results.length; row++) {
      results[row] = left[row] - right[row];
    }
    return operands.result(results);
  }

  private static Column multiply(Operands operands) {
    double[] left = operands.doubles(0);
    double[] right = operands.doubles(1);
    double[] results = new double[operands.size()];
    for (int row = 0; row < results.length; row++) {
      results[row] = left[row] * right[row];
    }
    return operands.result(results);
  }

  private static Column divide(Operands operands) {
    double[] left = operands.doubles(0);
    double[] right = operands.doubles(1);
    double[] results = new double[operands.size()];
    for (int row = 0; row < results.length; row++) {
      results[row] = left[row] / right[row];
    }
    return operands.result(results);
  }

  /** The switch always goes the same way, so it costs less than a call through an interface. */
  private static Column other(Operands operands) {
    ScalarFunction function = operands.call().function();
    double[] first = operands.doubles(0);
    double[] last = operands.doubles(operands.count() - 1);
    double[] results = new double[operands.size()];
    for (int row = 0; row < results.length; row++) {
      double x = first[row];
      results[row] =
          switch (function) {
            case MODULO -> x % last[row];
            case POWER -> Math.pow(x, last[row]);
            case ATAN2 -> Math.atan2(x, last[row]);
            case NEGATE -> -x;
            case ABS -> Math.abs(x);
            case SIGN -> Math.signum(x);
            case FLOOR -> Math.floor(x);
            case CEIL -> Math.ceil(x);
            case SQRT -> Math.sqrt(x);
            case CBRT -> Math.cbrt(x);
            case EXP -> Math.exp(x);
            case LN -> Math.log(x);
            case LOG2 -> Math.log(x) / LN_2;
            case LOG10 -> Math.log10(x);
            case SIN -> Math.sin(x);
            case COS -> Math.cos(x);
            case TAN -> Math.tan(x);
            case COT -> 1 / Math.tan(x);
            case ASIN -> Math.asin(x);
            case ACOS -> Math.acos(x);
            case ATAN -> Math.atan(x);
            case SINH -> Math.sinh(x);
            case COSH -> Math.cosh(x);
            case TANH -> Math.tanh(x);
            case DEGREES -> Math.toDegrees(x);
            case RADIANS -> Math.toRadians(x);
            default -> throw new IllegalArgumentException(function + " takes no DOUBLE");
          };
    }
    return operands.result(results);
  }
}
