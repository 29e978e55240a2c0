package dev.strum.columns.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import dev.strum.columns.DoubleColumnBuilder;
import dev.strum.columns.LongColumnBuilder;
import dev.strum.columns.Schema;
import dev.strum.columns.Type;
import dev.strum.columns.Values;
import java.math.BigDecimal;
import java.math.RoundingMode;
import org.jspecify.annotations.Nullable;

/** Reads cells of numbers, exactly or not at all. */
abstract class NumberCellParser extends CellParser {
  private static final char MINUS_SIGN = '\u2212';

  final Numeral numeral;
  private final NumberStyle style;
  private final boolean isCsv;
  private final @Nullable BigDecimal nullNumber;
  private final double nullDouble;

  NumberCellParser(Schema.Field field, TextOptions options, NumberStyle style, int rows) {
    super(field, options, rows);
    this.style = style;
    numeral = new Numeral(style);
    isCsv = options.syntax() == Syntax.CSV;
    nullNumber = toNumber(options.nullLiteral, NumberStyle.EITHER);
    nullDouble = nullNumber == null ? Double.NaN : nullNumber.doubleValue();
  }

  @Override
  final boolean isNullLiteral(byte[] text, int from, int to) {
    return super.isNullLiteral(text, from, to)
        || (nullNumber != null
            && numeral.scan(text, from, to)
            && numeral.toDouble(text, from, to) == nullDouble
            && numeral.toBigDecimal(text, from, to).compareTo(nullNumber) == 0);
  }

  @Override
  final Content readRespelt(byte[] text, int from, int to) {
    String value = new String(text, from, to - from, UTF_8);
    String respelt =
        style.ungroup(CharMatcher.whitespace().trimFrom(value).replace(MINUS_SIGN, '-'));
    byte[] bytes = respelt.getBytes(UTF_8);
    return respelt.equals(value) ? Content.BAD : read(bytes, 0, bytes.length);
  }

  @Override
  final String advice(String value) {
    BigDecimal number = toNumber(style.ungroup(value), style);
    if (number != null) {
      return type.isInteger() && number.stripTrailingZeros().scale() > 0
          ? "to keep its fraction, declare it DOUBLE or DECIMAL"
          : "it is out of that type's range";
    }
    if (!isCsv) {
      return "";
    }
    if (value.matches("[-+]?\\d[\\d.,'\\h]*\\d")) {
      return "set '%s' to '.' for numbers such as 1,234.5 or to ',' for 1.234,5"
          .formatted(TextOptions.DECIMAL_SEPARATOR);
    }
    return "if it marks a missing value, set '%s' to it".formatted(TextOptions.NULL_LITERAL);
  }

  private static @Nullable BigDecimal toNumber(String value, NumberStyle style) {
    byte[] text = value.getBytes(UTF_8);
    Numeral numeral = new Numeral(style);
    return text.length > 0 && numeral.scan(text, 0, text.length)
        ? numeral.toBigDecimal(text, 0, text.length)
        : null;
  }

  /** Reads whole numbers, however they are spelt: 1000, 1000.0 or 1e3. */
  static final class Integers extends NumberCellParser {
    Integers(Schema.Field field, TextOptions options, NumberStyle style, int rows) {
      super(field, options, style, rows);
    }

    @Override
    boolean append(byte[] text, int from, int to) {
      if (!numeral.scan(text, from, to)) {
        return false;
      }
      if (numeral.isPlain()) {
        long unscaled = numeral.unscaled();
        long unit = Numeral.powerOfTen(numeral.scale());
        return unit == 1 ? append(unscaled) : unscaled % unit == 0 && append(unscaled / unit);
      }
      try {
        return append(numeral.toBigDecimal(text, from, to).longValueExact());
      } catch (ArithmeticException e) {
        return false;
      }
    }

    private boolean append(long value) {
      if (!type.holds(value)) {
        return false;
      }
      ((LongColumnBuilder) builder).append(value);
      return true;
    }
  }

  /** Reads FLOAT and DOUBLE cells. Only a cell that says so is infinite. */
  static final class Floats extends NumberCellParser {
    private static final Words INFINITIES =
        new Words("inf", "+inf", "-inf", "infinity", "+infinity", "-infinity");

    private final boolean isDouble;

    Floats(Schema.Field field, TextOptions options, NumberStyle style, int rows) {
      super(field, options, style, rows);
      isDouble = type.kind() == Type.Kind.DOUBLE;
    }

    @Override
    boolean append(byte[] text, int from, int to) {
      double value;
      if (numeral.scan(text, from, to)) {
        value = isDouble ? numeral.toDouble(text, from, to) : numeral.toFloat(text, from, to);
        if (Double.isInfinite(value)) {
          return false;
        }
      } else if (INFINITIES.contains(text, from, to)) {
        value = text[from] == '-' ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
      } else {
        return false;
      }
      ((DoubleColumnBuilder) builder).append(value);
      return true;
    }
  }

  /** Reads DECIMAL cells, rounding half up to the column's scale. */
  static final class Decimals extends NumberCellParser {
    Decimals(Schema.Field field, TextOptions options, NumberStyle style, int rows) {
      super(field, options, style, rows);
    }

    @Override
    boolean append(byte[] text, int from, int to) {
      if (!numeral.scan(text, from, to)) {
        return false;
      }
      int missingDigits = type.scale() - numeral.scale();
      if (numeral.isPlain() && missingDigits >= 0 && builder instanceof LongColumnBuilder narrow) {
        if (Math.abs(numeral.unscaled()) >= Numeral.powerOfTen(type.precision() - missingDigits)) {
          return false;
        }
        narrow.append(numeral.unscaled() * Numeral.powerOfTen(missingDigits));
        return true;
      }
      BigDecimal value =
          numeral.toBigDecimal(text, from, to).setScale(type.scale(), RoundingMode.HALF_UP);
      if (value.precision() > type.precision()) {
        return false;
      }
      Values.append(builder, type, value);
      return true;
    }
  }
}
