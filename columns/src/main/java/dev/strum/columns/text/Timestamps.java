package dev.strum.columns.text;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.strum.columns.Type;
import dev.strum.columns.UserException;
import dev.strum.columns.Values;
import java.time.LocalDate;
import java.time.ZoneId;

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
    return new PatternTimestampParser(pattern, zone);
  }

  /** Cuts the digits past a precision, toward the past. */
  public static long truncate(long micros, int precision) {
    return micros - Math.floorMod(micros, UNITS[precision]);
  }

  /**
   * As SQL spells it: {@code 2027-01-31 12:00:00.250}, with {@code precision} digits at the end.
   */
  public static String format(long micros, int precision) {
    byte[] text = new byte[MAX_TEXT_BYTES];
    return new String(text, 0, format(micros, precision, ' ', text, 0), US_ASCII);
  }

  /**
   * Writes a timestamp with {@code separator} between date and time.
   *
   * @return the position after it
   */
  public static int format(long micros, int precision, char separator, byte[] target, int from) {
    int at = formatDate(Math.floorDiv(micros, MICROS_PER_DAY), target, from);
    long microOfDay = Math.floorMod(micros, MICROS_PER_DAY);
    int second = (int) (microOfDay / MICROS_PER_SECOND);
    at = writeField(separator, second / 3600, 2, target, at);
    at = writeField(':', second / 60 % 60, 2, target, at);
    at = writeField(':', second % 60, 2, target, at);
    int fraction = (int) (microOfDay % MICROS_PER_SECOND) / UNITS[precision];
    return precision == 0 ? at : writeField('.', fraction, precision, target, at);
  }

  /**
   * Writes a date as {@code 2027-01-31}.
   *
   * @return the position after it
   */
  public static int formatDate(long epochDay, byte[] target, int from) {
    LocalDate date = LocalDate.ofEpochDay(epochDay);
    if (date.getYear() < 0 || date.getYear() > 9999) {
      byte[] text = date.toString().getBytes(US_ASCII);
      System.arraycopy(text, 0, target, from, text.length);
      return from + text.length;
    }
    int at = writeDigits(date.getYear(), 4, target, from);
    at = writeField('-', date.getMonthValue(), 2, target, at);
    return writeField('-', date.getDayOfMonth(), 2, target, at);
  }

  /** The microseconds in a fraction of a second of {@code digits} digits, six at most. */
  static int fractionMicros(int fraction, int digits) {
    return fraction * UNITS[Math.min(digits, Type.MAX_TIMESTAMP_PRECISION)];
  }

  /** When clocks in a zone showed this time; the first time, if they showed it twice. */
  static long toUtc(long localMicros, ZoneId zone) {
    long seconds = Values.toDateTime(localMicros).atZone(zone).toEpochSecond();
    return seconds * MICROS_PER_SECOND + Math.floorMod(localMicros, MICROS_PER_SECOND);
  }

  private static int writeField(char prefix, int value, int digits, byte[] target, int at) {
    target[at] = (byte) prefix;
    return writeDigits(value, digits, target, at + 1);
  }

  private static int writeDigits(int value, int digits, byte[] target, int at) {
    int rest = value;
    for (int i = digits - 1; i >= 0; i--) {
      target[at + i] = (byte) ('0' + rest % 10);
      rest /= 10;
    }
    return at + digits;
  }
}
