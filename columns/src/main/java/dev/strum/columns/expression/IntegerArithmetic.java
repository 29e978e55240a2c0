package dev.strum.columns.expression;

import dev.strum.columns.Column;
import dev.strum.columns.Type;
import org.jspecify.annotations.Nullable;

/** Fast loops over integers, for {@link Kernel#attempt}. */
final class IntegerArithmetic {
  private IntegerArithmetic() {}

  static @Nullable Kernel kernel(Expression.Call call) {
    return switch (call.function()) {
      case ADD -> IntegerArithmetic::add;
      case SUBTRACT -> IntegerArithmetic::subtract;
      case MULTIPLY -> IntegerArithmetic::multiply;
      case DIVIDE, MODULO -> IntegerArithmetic::divide;
      case NEGATE, ABS -> IntegerArithmetic::changeSign;
      case FLOOR, CEIL -> operands -> checked(operands, operands.longs(0));
      default -> null;
    };
  }

  /** The call's result, provided that its type, an integer type or narrow DECIMAL, holds it. */
  static Column checked(Operands operands, long[] results) {
    Type type = operands.call().type();
    if (type.kind() != Type.Kind.BIGINT) {
      long max =
          switch (type.kind()) {
            case TINYINT -> Byte.MAX_VALUE;
            case SMALLINT -> Short.MAX_VALUE;
            case INT -> Integer.MAX_VALUE;
            default -> NarrowDecimals.powerOfTen(type.precision()) - 1;
          };
      long min = type.isInteger() ? -max - 1 : -max;
      int size = operands.size();
      for (int row = 0; row < size; row++) {
        if (results[row] < min || results[row] > max) {
          operands.giveUpUnlessNull(row);
        }
      }
    }
    return operands.result(results);
  }

  private static Column add(Operands operands) {
    long[] left = operands.longs(0);
    long[] right = operands.longs(1);
    long[] results = new long[operands.size()];
    for (int row = 0; row < results.length; row++) {
      long sum = left[row] + right[row];
      if (((left[row] ^ sum) & (right[row] ^ sum)) < 0) {
        operands.giveUpUnlessNull(row);
      }
      results[row] = sum;
    }
    return checked(operands, results);
  }

  private static Column subtract(Operands operands) {
    long[] left = operands.longs(0);
    long[] right = operands.longs(1);
    long[] results = new long[operands.size()];
    for (int row = 0; row < results.length; row++) {
      long difference = left[row] - right[row];
      if (((left[row] ^ right[row]) & (left[row] ^ difference)) < 0) {
        operands.giveUpUnlessNull(row);
      }
      results[row] = difference;
    }
    return checked(operands, results);
  }

  private static Column multiply(Operands operands) {
    long[] left = operands.longs(0);
    long[] right = operands.longs(1);
    long[] results = new long[operands.size()];
    for (int row = 0; row < results.length; row++) {
      long product = left[row] * right[row];
      if (Math.multiplyHigh(left[row], right[row]) != product >> 63) {
        operands.giveUpUnlessNull(row);
      }
      results[row] = product;
    }
    return checked(operands, results);
  }

  private static Column divide(Operands operands) {
    boolean remainder = operands.call().function() == ScalarFunction.MODULO;
    long[] left = operands.longs(0);
    long[] right = operands.longs(1);
    long[] results = new long[operands.size()];
    for (int row = 0; row < results.length; row++) {
      if (right[row] == 0 || left[row] == Long.MIN_VALUE) {
        operands.giveUpUnlessNull(row);
      } else {
        results[row] = remainder ? left[row] % right[row] : left[row] / right[row];
      }
    }
    return checked(operands, results);
  }

  private static Column changeSign(Operands operands) {
    long alwaysNegate = operands.call().function() == ScalarFunction.NEGATE ? -1 : 0;
    long[] values = operands.longs(0);
    long[] results = new long[operands.size()];
    for (int row = 0; row < results.length; row++) {
      if (values[row] == Long.MIN_VALUE) {
        operands.giveUpUnlessNull(row);
      }
      long negate = values[row] >> 63 | alwaysNegate;
      results[row] = (values[row] ^ negate) - negate;
    }
    return checked(operands, results);
  }
}
