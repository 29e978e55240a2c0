package dev.strum.columns.text;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.strum.columns.Type;
import dev.strum.columns.UserException;
import dev.strum.columns.Values;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;

/** Timestamps, as microseconds since 1970 in UTC, to and from text. */
public final class Timestamps {
  /** What a {@link Parser} returns for text that it cannot read. */
  public static final long INVALID = Long.MIN_VALUE;

  /** The most bytes that {@link #format(long, int, char, byte[], int)} writes. */
  public static final int MAX_TEXT_BYTES = 32;

  public static final long MICROS_PER_SECOND = 1_000_000;
  public static final long MICROS_PER_DAY = 86_400 * MICROS_PER_SECOND;

  /** The microseconds in the last digit of each precision. */
  private static final int[] UNITS = {1_000_000, 100_000, 10_000, 1_000, 100, 10, 1};

  private Timestamps() {}

  /** Reads one spelling of timestamps. Any number of threads may share it. */
  public interface Parser {
    /** The microseconds that this UTF-8 text means, less outer spaces, or {@link #INVALID}. */
    long parse(byte[] text, int from, int to);

    /** A parser that gives another the text that this one cannot read. */
    default Parser or(Parser other) {
      return (text, from, to) -> {
        long micros = parse(text, from, to);
        return micros != INVALID ? micros : other.parse(text, from, to);
      };
    }
  }

  /**
   * Reads ISO 8601 and its everyday variants: a date with the year first, then perhaps a time after
   * a {@code T} or a space, then perhaps an offset. A date alone is its midnight.
   *
   * @param zone where a time with no offset was taken
   */
  public static Parser iso(ZoneId zone) {
    return new IsoTimestampParser(zone);
  }

  /**
   * Reads by a {@link java.time.format.DateTimeFormatter} pattern, with English names in any case
   * and with or without leading zeros. Missing fields are those of 1970-01-01 00:00:00.
   *
   * @param zone where a time with no offset was taken
   * @throws UserException if the pattern is malformed, or is a known slip that would misread
   */
  public static Parser pattern(String pattern, ZoneId zone) {
    Parser general = new PatternTimestampParser(pattern, zone);
    return NumericPatternParser.of(pattern, zone).map(quick -> quick.or(general)).orElse(general);
  }

  /** Cuts the digits past a precision, toward the past. */
  public static long truncate(long micros, int precision) {
    // A constant divisor is several times faster, so the usual precisions have theirs.
    return switch (precision) {
      case 0 -> micros - Math.floorMod(micros, MICROS_PER_SECOND);
      case 3 -> micros - Math.floorMod(micros, 1000L);
      case 6 -> micros;
      default -> micros - Math.floorMod(micros, UNITS[precision]);
    };
  }

  /**
   * As SQL spells it: {@code 2027-01-31 12:00:00.250}, with {@code precision} digits at the end.
   */
  public static String format(long micros, int precision) {
    byte[] text = new byte[MAX_TEXT_BYTES];
    return new String(text, 0, format(micros, precision, ' ', text, 0), US_ASCII);
  }

  /**
   * Writes a timestamp with {@code separator} between date and time. It may use all of {@link
   * #MAX_TEXT_BYTES} to do so.
   *
   * @return the position after it
   */
  public static int format(long micros, int precision, char separator, byte[] target, int from) {
    int at = formatDate(Math.floorDiv(micros, MICROS_PER_DAY), target, from);
    long microOfDay = Math.floorMod(micros, MICROS_PER_DAY);
    int second = (int) (microOfDay / MICROS_PER_SECOND);
    at = writePair(separator, second / 3600, target, at);
    at = writePair(':', second / 60 % 60, target, at);
    at = writePair(':', second % 60, target, at);
    if (precision == 0) {
      return at;
    }
    int fraction = (int) (microOfDay % MICROS_PER_SECOND);
    writePair('.', fraction / 10_000, target, at);
    writePair(fraction / 100 % 100, target, at + 3);
    writePair(fraction % 100, target, at + 5);
    return at + 1 + precision;
  }

  /**
   * Writes a date as {@code 2027-01-31}.
   *
   * @return the position after it
   */
  public static int formatDate(long epochDay, byte[] target, int from) {
    LocalDate date = LocalDate.ofEpochDay(epochDay);
    if (!Values.isInRange(date)) {
      byte[] text = date.toString().getBytes(US_ASCII);
      System.arraycopy(text, 0, target, from, text.length);
      return from + text.length;
    }
    int at = writePair(date.getYear() / 100, target, from);
    at = writePair(date.getYear() % 100, target, at);
    at = writePair('-', date.getMonthValue(), target, at);
    return writePair('-', date.getDayOfMonth(), target, at);
  }

  /** The microseconds in a fraction of a second of {@code digits} digits, six at most. */
  static int fractionMicros(int fraction, int digits) {
    return fraction * UNITS[Math.min(digits, Type.MAX_TIMESTAMP_PRECISION)];
  }

  /** When clocks in a zone showed this time; the first time, if they showed it twice. */
  static long toUtc(long localMicros, ZoneId zone) {
    if (zone instanceof ZoneOffset offset) {
      return localMicros - offset.getTotalSeconds() * MICROS_PER_SECOND;
    }
    long seconds = Values.toDateTime(localMicros).atZone(zone).toEpochSecond();
    return seconds * MICROS_PER_SECOND + Math.floorMod(localMicros, MICROS_PER_SECOND);
  }

  private static int writePair(char prefix, int value, byte[] target, int at) {
    target[at] = (byte) prefix;
    return writePair(value, target, at + 1);
  }

  private static int writePair(int value, byte[] target, int at) {
    target[at] = (byte) ('0' + value / 10);
    target[at + 1] = (byte) ('0' + value % 10);
    return at + 2;
  }
}
