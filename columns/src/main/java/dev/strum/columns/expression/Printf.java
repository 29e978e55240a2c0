package dev.strum.columns.expression;

import dev.strum.columns.Type;
import java.util.IllegalFormatException;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** PRINTF, which only a format that is NULL or does not fit its values makes NULL. */
final class Printf implements RowFunction {
  /** A specifier up to its conversion, with its width and its precision. */
  private static final Pattern SPECIFIER =
      Pattern.compile("%(?:\\d++\\$)?+[-#+ 0,(<]*+(\\d++)?+(?:\\.(\\d++))?+%?");

  @Override
  public boolean skips(Operands operands, int row) {
    return operands.column(0).isNull(row);
  }

  @Override
  public @Nullable String compute(Row row) {
    Object[] values = IntStream.range(1, row.count()).mapToObj(i -> value(row, i)).toArray();
    String format = row.string(0);
    checkLength(row, format, values);
    try {
      return String.format(Locale.US, format, values);
    } catch (IllegalFormatException unfit) {
      return null;
    }
  }

  /** In the Java type of its own width, which shows in {@code %x} and in a FLOAT's digits. */
  private static @Nullable Object value(Row row, int index) {
    Object value = row.value(index);
    Type.Kind kind = row.operands().type(index).kind();
    if (!(value instanceof Number number)) {
      return value;
    }
    return switch (kind) {
      case TINYINT -> number.byteValue();
      case SMALLINT -> number.shortValue();
      case INT -> number.intValue();
      case FLOAT -> number.floatValue();
      default -> value;
    };
  }

  /** Any specifier may give the longest text, or be as long as it asks. */
  private static void checkLength(Row row, String format, Object[] values) {
    int longest = 0;
    for (Object value : values) {
      longest = Math.max(longest, value instanceof String text ? text.length() : 0);
    }
    double characters = 0;
    for (Matcher each = SPECIFIER.matcher(format); each.find(); ) {
      characters += Math.max(longest, Math.max(count(each.group(1)), count(each.group(2))));
    }
    TextLimits.checkValue(row, characters);
  }

  private static double count(@Nullable String digits) {
    return digits == null ? 0 : Double.parseDouble(digits);
  }
}
