package dev.strum.columns.expression;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.strum.columns.Type;
import dev.strum.columns.Type.Kind;
import dev.strum.columns.UserException;
import dev.strum.columns.UserException.Category;
import dev.strum.columns.Values;
import dev.strum.columns.text.Timestamps;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** CAST and TRY_CAST. Conversions here give null for a value that does not convert. */
final class Casts {
  /** Far above any real number's length, and low enough that parsing takes no noticeable time. */
  private static final int MAX_NUMBER_CHARACTERS = 2_000;

  private static final String DIGITS = "[+-]?+(?:\\d++\\.?+\\d*+|\\.\\d++)";
  private static final Pattern EXACT = Pattern.compile(DIGITS + "(?:[eE][+-]?+\\d{1,9}+)?+");
  private static final Pattern APPROXIMATE =
      Pattern.compile(EXACT.pattern() + "|NaN|[+-]?+Infinity");

  private Casts() {}

  static Kernel kernel(Expression.Call call) {
    Type from = call.arguments().get(0).type();
    Type to = call.type();
    if (from.equals(to)) {
      return operands -> operands.column(0);
    }
    if (isTime(from) && isTime(to)) {
      return TimeConversions::cast;
    }
    if (from.kind() == Kind.STRING) {
      return failing(call, Category.BAD_VALUE, row -> fromText(row.string(0).trim(), to));
    }
    if (to.kind() == Kind.STRING) {
      return (RowFunction) row -> toText(Objects.requireNonNull(row.value(0)), from);
    }
    if (isTime(from) || isTime(to)) {
      throw new UserException(Category.INVALID_QUERY, "cannot cast " + from + " to " + to);
    }
    Kernel exact = failing(call, Category.OVERFLOW, Casts::fromNumber);
    Kernel fast = NumericCasts.kernel(call);
    return fast == null ? exact : Kernel.attempt(fast, exact);
  }

  static String toText(Object value, Type type) {
    return switch (type.kind()) {
      case BOOLEAN -> (Boolean) value ? "TRUE" : "FALSE";
      case FLOAT -> Float.toString(((Number) value).floatValue());
      case DECIMAL -> ((BigDecimal) value).toPlainString();
      case TIMESTAMP -> Timestamps.format(Values.toMicros((LocalDateTime) value), type.precision());
      default -> value.toString();
    };
  }

  private static boolean isTime(Type type) {
    return type.kind() == Kind.DATE || type.kind() == Kind.TIMESTAMP;
  }

  private static RowFunction failing(
      Expression.Call call, Category category, RowFunction conversion) {
    if (call.function() == ScalarFunction.TRY_CAST) {
      return conversion;
    }
    return row -> {
      Object converted = conversion.compute(row);
      if (converted == null) {
        throw category == Category.OVERFLOW || isNumberTooLarge(row)
            ? row.overflow()
            : row.error(category, "fails: the text is not a valid " + call.type());
      }
      return converted;
    };
  }

  private static boolean isNumberTooLarge(Row row) {
    Type type = row.resultType();
    return (type.isInteger() || type.kind() == Kind.DECIMAL) && spells(EXACT, row.string(0).trim());
  }

  private static @Nullable Object fromNumber(Row row) {
    Type to = row.resultType();
    if (row.operands().type(0).layout() != Type.Layout.DOUBLE) {
      return fromExact(row.decimal(0), to);
    }
    double value = row.real(0);
    if (to.kind() == Kind.BOOLEAN) {
      return value != 0;
    }
    if (!Double.isFinite(value)) {
      return null;
    }
    return ExactArithmetic.fit(
        to.isInteger() ? new BigDecimal(value) : BigDecimal.valueOf(value), to);
  }

  private static @Nullable Object fromExact(BigDecimal value, Type to) {
    return switch (to.kind()) {
      case BOOLEAN -> value.signum() != 0;
      case FLOAT -> (double) (float) value.doubleValue();
      case DOUBLE -> value.doubleValue();
      default -> ExactArithmetic.fit(value, to);
    };
  }

  private static @Nullable Object fromText(String text, Type to) {
    return switch (to.kind()) {
      case BOOLEAN ->
          switch (text.toLowerCase(Locale.ROOT)) {
            case "true", "t", "yes", "y", "1" -> true;
            case "false", "f", "no", "n", "0" -> false;
            default -> null;
          };
      case FLOAT -> spells(APPROXIMATE, text) ? Float.valueOf(text) : null;
      case DOUBLE -> spells(APPROXIMATE, text) ? Double.valueOf(text) : null;
      case DATE, TIMESTAMP -> {
        byte[] bytes = text.getBytes(UTF_8);
        yield TimeConversions.toValue(TimeConversions.ISO.parse(bytes, 0, bytes.length), to);
      }
      default -> spells(EXACT, text) ? ExactArithmetic.fit(new BigDecimal(text), to) : null;
    };
  }

  /** Java's parsers alone would read {@code 72F} as 72, and are slow to refuse text. */
  private static boolean spells(Pattern number, String text) {
    return text.length() <= MAX_NUMBER_CHARACTERS && number.matcher(text).matches();
  }
}
