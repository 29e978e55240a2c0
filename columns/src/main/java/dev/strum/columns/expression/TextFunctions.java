package dev.strum.columns.expression;

import dev.strum.columns.BytesColumn;
import dev.strum.columns.Column;
import java.util.Locale;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Functions of text. Lengths and positions count code points. */
final class TextFunctions {
  private TextFunctions() {}

  static Kernel kernel(Expression.Call call) {
    return call.function() == ScalarFunction.CONCAT ? TextFunctions::concatenate : byRow(call);
  }

  /** Has a loop of its own because event time is often a date and a time, joined and parsed. */
  private static Column concatenate(Operands operands) {
    int size = operands.size();
    int[] offsets = new int[size + 1];
    for (int row = 0; row < size; row++) {
      long end = offsets[row];
      int parts = operands.isNull(row) ? 0 : operands.count();
      for (int i = 0; i < parts; i++) {
        int[] bounds = operands.bytes(i).offsets();
        end += bounds[row + 1] - bounds[row];
      }
      TextLimits.checkBatch(end);
      offsets[row + 1] = (int) end;
    }
    byte[] data = new byte[offsets[size]];
    for (int row = 0; row < size; row++) {
      for (int i = 0, at = offsets[row]; at < offsets[row + 1]; i++) {
        BytesColumn part = operands.bytes(i);
        int length = part.offsets()[row + 1] - part.offsets()[row];
        System.arraycopy(part.data(), part.offsets()[row], data, at, length);
        at += length;
      }
    }
    return new BytesColumn(data, offsets, size, operands.nulls());
  }

  private static RowFunction byRow(Expression.Call call) {
    return switch (call.function()) {
      case CONCAT_WS -> new Separated();
      case UPPER -> row -> row.string(0).toUpperCase(Locale.ROOT);
      case LOWER -> row -> row.string(0).toLowerCase(Locale.ROOT);
      case INITCAP -> row -> capitalize(row.string(0));
      case CHAR_LENGTH -> row -> length(row.string(0));
      case SUBSTRING -> TextFunctions::substring;
      case LEFT -> row -> slice(row.string(0), 0, row.integer(1));
      case RIGHT -> row -> right(row.string(0), row.integer(1));
      case TRIM -> row -> trimEnd(trimStart(row.string(0), row.string(1)), row.string(1));
      case LTRIM -> row -> trimStart(row.string(0), row.string(1));
      case RTRIM -> row -> trimEnd(row.string(0), row.string(1));
      case LPAD -> row -> pad(row, true);
      case RPAD -> row -> pad(row, false);
      case REPLACE -> TextFunctions::replace;
      case POSITION -> TextFunctions::position;
      case REPEAT -> TextFunctions::repeat;
      case REVERSE -> row -> new StringBuilder(row.string(0)).reverse().toString();
      case SPLIT_INDEX -> row -> field(row.string(0), row.string(1), row.integer(2));
      case ASCII -> row -> row.string(0).codePoints().findFirst().orElse(0);
      case CHR -> row -> row.integer(0) < 0 ? "" : Character.toString((int) (row.integer(0) % 256));
      default -> throw new IllegalArgumentException(call.function() + " is no function of text");
    };
  }

  private static int length(String text) {
    return text.codePointCount(0, text.length());
  }

  /** The index of the char that is {@code count} code points on, kept within the text. */
  private static int advance(String text, int from, long count) {
    int left = text.codePointCount(from, text.length());
    return text.offsetByCodePoints(from, (int) Math.max(0, Math.min(count, left)));
  }

  private static String slice(String text, long skipped, long count) {
    int start = advance(text, 0, skipped);
    return text.substring(start, advance(text, start, count));
  }

  private static String right(String text, long count) {
    return count <= 0 ? "" : slice(text, length(text) - count, count);
  }

  private static @Nullable String substring(Row row) {
    String text = row.string(0);
    long start = row.integer(1);
    long count = row.count() > 2 ? row.integer(2) : Long.MAX_VALUE;
    if (count < 0) {
      return null;
    }
    long skipped = start < 0 ? length(text) + start : Math.max(start - 1, 0);
    return skipped < 0 ? "" : slice(text, skipped, count);
  }

  private static String capitalize(String text) {
    StringBuilder result = new StringBuilder(text.length());
    boolean inWord = false;
    for (int character : text.codePoints().toArray()) {
      result.appendCodePoint(
          inWord ? Character.toLowerCase(character) : Character.toTitleCase(character));
      inWord = Character.isLetterOrDigit(character);
    }
    return result.toString();
  }

  private static String trimStart(String text, String characters) {
    int start = 0;
    while (start < text.length() && characters.indexOf(text.codePointAt(start)) >= 0) {
      start = text.offsetByCodePoints(start, 1);
    }
    return text.substring(start);
  }

  private static String trimEnd(String text, String characters) {
    int end = text.length();
    while (end > 0 && characters.indexOf(text.codePointBefore(end)) >= 0) {
      end = text.offsetByCodePoints(end, -1);
    }
    return text.substring(0, end);
  }

  private static @Nullable String pad(Row row, boolean atStart) {
    String text = row.string(0);
    long wanted = row.integer(1);
    String filler = row.string(2);
    if (wanted < 0 || filler.isEmpty()) {
      return null;
    }
    long missing = wanted - length(text);
    if (missing <= 0) {
      return slice(text, 0, wanted);
    }
    TextLimits.checkValue(row, (double) wanted);
    String padding = slice(filler.repeat((int) missing / length(filler) + 1), 0, missing);
    return atStart ? padding + text : text + padding;
  }

  private static String repeat(Row row) {
    String text = row.string(0);
    long count = text.isEmpty() ? 0 : Math.max(row.integer(1), 0);
    TextLimits.checkValue(row, (double) count * length(text));
    return text.repeat((int) count);
  }

  private static String replace(Row row) {
    String text = row.string(0);
    String target = row.string(1);
    String replacement = row.string(2);
    int growth = length(replacement) - length(target);
    if (growth > 0) {
      int occurrences =
          target.isEmpty()
              ? length(text) + 1
              : (text.length() - text.replace(target, "").length()) / target.length();
      if (occurrences > 0) {
        TextLimits.checkValue(row, length(text) + (double) occurrences * growth);
      }
    }
    if (!target.isEmpty()) {
      return text.replace(target, replacement);
    }
    // Empty text is found around every character; String.replace would split surrogate pairs.
    StringBuilder result = new StringBuilder(replacement);
    text.codePoints().forEach(character -> result.appendCodePoint(character).append(replacement));
    return result.toString();
  }

  private static int position(Row row) {
    String target = row.string(0);
    String text = row.string(1);
    long skipped = row.count() > 2 ? Math.max(row.integer(2), 1) - 1 : 0;
    int index = target.isEmpty() ? 0 : text.indexOf(target, advance(text, 0, skipped));
    return index < 0 ? 0 : text.codePointCount(0, index) + 1;
  }

  private static @Nullable String field(String text, String separator, long index) {
    if (index < 0 || text.isEmpty()) {
      return null;
    }
    String delimiter = separator.isEmpty() ? " " : separator;
    int start = 0;
    for (long passed = 0; passed < index; passed++) {
      int found = text.indexOf(delimiter, start);
      if (found < 0) {
        return null;
      }
      start = found + delimiter.length();
    }
    int end = text.indexOf(delimiter, start);
    return text.substring(start, end < 0 ? text.length() : end);
  }

  /** CONCAT_WS, which only a NULL separator makes NULL. */
  private static final class Separated implements RowFunction {
    @Override
    public boolean skips(Operands operands, int row) {
      return operands.column(0).isNull(row);
    }

    @Override
    public String compute(Row row) {
      StringJoiner joined = new StringJoiner(row.string(0));
      for (int i = 1; i < row.count(); i++) {
        if (row.value(i) instanceof String part) {
          joined.add(part);
        }
      }
      return joined.toString();
    }
  }
}
