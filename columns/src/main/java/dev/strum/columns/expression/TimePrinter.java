package dev.strum.columns.expression;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.strum.columns.BytesColumnBuilder;
import dev.strum.columns.Column;
import dev.strum.columns.TimePatterns;
import dev.strum.columns.UserException;
import dev.strum.columns.UserException.Category;
import dev.strum.columns.Values;
import dev.strum.columns.WallClock;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.Locale;

/**
 * DATE_FORMAT by one pattern. Neighbouring rows mostly fall in the same second, and then share a
 * text, in which only the digits of a fraction at its end are written anew.
 */
final class TimePrinter {
  private static final int MICRO_DIGITS = 6;

  private final String pattern;
  private final ZoneId zone;
  private final DateTimeFormatter formatter;
  private final int fractionDigits;

  /** The span, counted from 1970, within which all but those digits stay the same. */
  private final long stepMicros;

  private long start = Long.MAX_VALUE;
  private byte[] text = new byte[0];

  private TimePrinter(Row row) {
    pattern = row.string(1);
    zone = row.count() > 2 ? WallClock.zoneNamed(row.string(2)) : ZoneOffset.UTC;
    try {
      formatter =
          TimePatterns.append(new DateTimeFormatterBuilder(), pattern).toFormatter(Locale.US);
    } catch (IllegalArgumentException malformed) {
      throw unusable(malformed);
    }
    String letters = TimePatterns.lettersOf(pattern);
    String coarse = letters.replaceFirst("(?<![Sp])S{1,6}$", "");
    fractionDigits = letters.length() - coarse.length();
    if (hasAny(coarse, "SAnN")) {
      stepMicros = 1;
    } else if (hasAny(letters, "sS") || !zone.normalized().equals(ZoneOffset.UTC)) {
      stepMicros = Micros.PER_SECOND;
    } else {
      stepMicros = hasAny(letters, "aBhKkHm") ? Micros.PER_MINUTE : Micros.PER_DAY;
    }
  }

  static Kernel kernel() {
    Latest<TimePrinter> printers = new Latest<>(TimePrinter::new);
    return operands -> print(operands, printers);
  }

  private static Column print(Operands operands, Latest<TimePrinter> printers) {
    boolean varies = !Simplifier.isValue(operands.call().arguments().get(1));
    long[] times = operands.longs(0);
    boolean[] nulls = operands.nulls();
    BytesColumnBuilder results = new BytesColumnBuilder(operands.size());
    TimePrinter printer = null;
    long bytes = 0;
    while (results.size() < operands.size()) {
      int row = results.size();
      if (nulls != null && nulls[row]) {
        results.appendNull();
        continue;
      }
      if (printer == null || varies) {
        printer = printers.get(new Row(operands, row));
      }
      byte[] text = printer.text(times[row]);
      int rows = varies || nulls != null ? 1 : printer.runFrom(times, row, operands.size());
      bytes += (long) rows * text.length;
      TextLimits.checkBatch(bytes);
      results.repeat(text, rows);
    }
    return results.build();
  }

  private static boolean hasAny(String pattern, String letters) {
    return pattern.chars().anyMatch(letter -> letters.indexOf(letter) >= 0);
  }

  /** How many rows share the latest text, from the one that it was made for on. */
  private int runFrom(long[] times, int first, int size) {
    int end = first + 1;
    while (fractionDigits == 0 && end < size && isInStep(times[end])) {
      end++;
    }
    return end - first;
  }

  private boolean isInStep(long micros) {
    return micros >= start && micros - start < stepMicros;
  }

  /** Valid until the next call. */
  private byte[] text(long micros) {
    if (!isInStep(micros)) {
      try {
        text =
            formatter
                .format(Values.toDateTime(micros).toInstant(ZoneOffset.UTC).atZone(zone))
                .getBytes(UTF_8);
      } catch (DateTimeException unprintable) {
        throw unusable(unprintable);
      }
      start = Micros.floor(micros, stepMicros);
    } else if (fractionDigits > 0) {
      int fraction = (int) Math.floorMod(micros, Micros.PER_SECOND);
      for (int digit = MICRO_DIGITS - 1; digit >= 0; digit--, fraction /= 10) {
        if (digit < fractionDigits) {
          text[text.length - fractionDigits + digit] = (byte) ('0' + fraction % 10);
        }
      }
    }
    return text;
  }

  private UserException unusable(RuntimeException cause) {
    return new UserException(
        Category.BAD_VALUE,
        "the time pattern '%s' cannot be used: %s"
            .formatted(SqlText.abbreviate(pattern), cause.getMessage()));
  }
}
