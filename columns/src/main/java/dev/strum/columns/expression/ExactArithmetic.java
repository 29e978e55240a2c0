package dev.strum.columns.expression;

import dev.strum.columns.Type;
import dev.strum.columns.UserException.Category;
import java.math.BigDecimal;
import java.math.RoundingMode;
import org.jspecify.annotations.Nullable;

/** Functions of integers and DECIMALs: their definitions, and the choice of a faster loop. */
final class ExactArithmetic {
  /** No number has a digit this far from its point, so rounding further out is all the same. */
  private static final int MAX_DIGITS = 400;

  private ExactArithmetic() {}

  static Kernel kernel(Expression.Call call) {
    RowFunction exact = ExactArithmetic::compute;
    Kernel fast =
        call.type().isInteger() && call.arguments().stream().allMatch(a -> a.type().isInteger())
            ? IntegerArithmetic.kernel(call)
            : NarrowDecimals.kernel(call);
    return fast == null ? exact : Kernel.attempt(fast, exact);
  }

  /** ROUND or TRUNCATE. */
  static BigDecimal round(ScalarFunction function, BigDecimal value, long digits) {
    RoundingMode mode = function == ScalarFunction.ROUND ? RoundingMode.HALF_UP : RoundingMode.DOWN;
    return digits >= value.scale()
        ? value
        : value.setScale((int) Math.max(digits, -MAX_DIGITS), mode);
  }

  /** The value as an integer type or DECIMAL holds it, or null if it is too large. */
  static @Nullable Object fit(BigDecimal value, Type type) {
    // Settles text such as 1e999999999 before anything builds its digits.
    long wholeDigits = (long) value.precision() - value.scale();
    BigDecimal bounded = value.signum() == 0 || wholeDigits < -MAX_DIGITS ? BigDecimal.ZERO : value;
    if (bounded.signum() != 0 && wholeDigits > MAX_DIGITS) {
      return null;
    }
    BigDecimal rounded = bounded.setScale(type.scale(), rounding(type));
    if (!type.isInteger()) {
      return rounded.precision() <= type.precision() ? rounded : null;
    }
    long integer = rounded.longValue();
    return rounded.unscaledValue().bitLength() < Long.SIZE && type.holds(integer) ? integer : null;
  }

  private static RoundingMode rounding(Type type) {
    return type.isInteger() ? RoundingMode.DOWN : RoundingMode.HALF_UP;
  }

  private static Object compute(Row row) {
    ScalarFunction function = row.operands().call().function();
    Type type = row.resultType();
    BigDecimal x = row.decimal(0);
    BigDecimal result =
        switch (function) {
          case ADD -> x.add(row.decimal(1));
          case SUBTRACT -> x.subtract(row.decimal(1));
          case MULTIPLY -> x.multiply(row.decimal(1));
          case DIVIDE -> x.divide(divisor(row), type.scale(), rounding(type));
          case MODULO -> x.remainder(divisor(row));
          case NEGATE -> x.negate();
          case ABS -> x.abs();
          case SIGN -> BigDecimal.valueOf(x.signum());
          case FLOOR -> x.setScale(0, RoundingMode.FLOOR);
          case CEIL -> x.setScale(0, RoundingMode.CEILING);
          case ROUND, TRUNCATE -> round(function, x, row.integer(1));
          default -> throw new IllegalArgumentException(function + " takes no " + type);
        };
    Object fitted = fit(result, type);
    if (fitted == null) {
      throw row.overflow();
    }
    return fitted;
  }

  private static BigDecimal divisor(Row row) {
    BigDecimal divisor = row.decimal(1);
    if (divisor.signum() == 0) {
      throw row.error(Category.BAD_VALUE, "is a division by zero");
    }
    return divisor;
  }
}
