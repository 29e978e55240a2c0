package dev.strum.engine.sql.value;

import dev.strum.columns.Type;
import dev.strum.columns.Type.Kind;
import dev.strum.columns.expression.ScalarFunction;
import java.util.List;

/** The types that arithmetic gives. They are Flink's. */
public final class NumberTypes {
  /** The fewest digits after the point that a division gives, or that a long result is cut to. */
  public static final int MIN_QUOTIENT_SCALE = 6;

  private static final List<Kind> NARROWEST_FIRST =
      List.of(
          Kind.TINYINT,
          Kind.SMALLINT,
          Kind.INT,
          Kind.BIGINT,
          Kind.DECIMAL,
          Kind.FLOAT,
          Kind.DOUBLE);

  private NumberTypes() {}

  public static boolean isNumber(Type type) {
    return NARROWEST_FIRST.contains(type.kind());
  }

  /**
   * A type for the values of both. Where 38 digits are too few, it keeps the fraction, so that a
   * huge value is an error and no value is silently rounded.
   */
  public static Type wider(Type one, Type other) {
    Type wider =
        NARROWEST_FIRST.indexOf(one.kind()) > NARROWEST_FIRST.indexOf(other.kind()) ? one : other;
    if (wider.kind() == Kind.DECIMAL) {
      int scale = Math.max(one.scale(), other.scale());
      int whole = Math.max(wholeDigits(one), wholeDigits(other));
      return Type.decimal(Math.min(whole + scale, Type.MAX_DECIMAL_PRECISION), scale);
    }
    return one.kind() == Kind.DECIMAL || other.kind() == Kind.DECIMAL ? Type.DOUBLE : wider;
  }

  /** The DECIMAL that holds every value of an integer or DECIMAL type. */
  public static Type asDecimal(Type type) {
    return Type.decimal(wholeDigits(type) + type.scale(), type.scale());
  }

  /** The result of an operator on two DECIMALs. */
  public static Type ofDecimals(ScalarFunction operator, Type left, Type right) {
    int leftWhole = wholeDigits(left);
    int rightWhole = wholeDigits(right);
    int scale = Math.max(left.scale(), right.scale());
    return switch (operator) {
      case MULTIPLY -> fit(leftWhole + rightWhole + 1, left.scale() + right.scale());
      case DIVIDE ->
          fit(
              leftWhole + right.scale(),
              Math.max(MIN_QUOTIENT_SCALE, left.scale() + right.precision() + 1));
      case MODULO -> fit(Math.min(leftWhole, rightWhole), scale);
      default -> fit(Math.max(leftWhole, rightWhole) + 1, scale);
    };
  }

  /** The result of rounding to so many digits after the point. */
  public static Type rounded(Type type, long digits) {
    if (type.kind() != Kind.DECIMAL || digits >= type.scale()) {
      return type;
    }
    return fit(wholeDigits(type) + 1, (int) Math.max(digits, 0));
  }

  private static Type fit(int wholeDigits, int scale) {
    int room = Type.MAX_DECIMAL_PRECISION - wholeDigits;
    return scale <= room
        ? Type.decimal(wholeDigits + scale, scale)
        : Type.decimal(
            Type.MAX_DECIMAL_PRECISION, Math.max(room, Math.min(scale, MIN_QUOTIENT_SCALE)));
  }

  private static int wholeDigits(Type type) {
    return switch (type.kind()) {
      case TINYINT -> 3;
      case SMALLINT -> 5;
      case INT -> 10;
      case BIGINT -> 19;
      default -> type.precision() - type.scale();
    };
  }
}
