package dev.strum.columns.text;

import static dev.strum.columns.text.Bytes.isDigit;
import static dev.strum.columns.text.Timestamps.INVALID;
import static dev.strum.columns.text.Timestamps.MICROS_PER_SECOND;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.strum.columns.Type;
import java.time.Month;
import java.time.Year;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Reads ISO 8601 from bytes. The spellings that programs write are read in place, many times faster
 * than {@code java.time} parses; looser ones are first respelt as those.
 */
final class IsoTimestampParser implements Timestamps.Parser {
  private static final int DATE_BYTES = "2027-01-31".length();
  private static final int DATE_TIME_BYTES = "2027-01-31T12:00:00".length();
  private static final int OFFSET_BYTES = "+01:00".length();
  private static final int DAYS_FROM_MARCH_0000_TO_1970 = 719_468;

  /** Makes any number that holds a byte other than a digit negative. */
  private static final int NOT_DIGITS = -100_000;

  private static final Pattern LOOSE =
      Pattern.compile(
          """
          (?xi) \\s*
          (?: (?<year>\\d{4}) (?<mark>[-/.]) (?<month>\\d\\d?) \\k<mark> (?<day>\\d\\d?)
            | (?<compactDate>\\d{8}) )
          (?: (?:T|\\s+)
            (?: (?<hour>\\d\\d?) (?: :(?<minute>\\d\\d?) (?: :(?<second>\\d\\d?) )? )?
              | (?<compactTime>\\d{4}|\\d{6}) )
            (?<fraction>[.,]\\d+)? \\s* (?<half>[AP]M)? \\s* (?<utc>Z|UTC|GMT)?
            (?: (?<offsetHours>[+-]\\d\\d) :? (?<offsetMinutes>\\d\\d)? (?:\\[[\\w/+-]+])? )?
          )? \\s*
          """);

  /** No timestamp is longer, and a bound keeps the pattern from backtracking at length. */
  private static final int MAX_LOOSE_BYTES = 80;

  private final ZoneId zone;
  private final @Nullable ZoneOffset fixedOffset;

  IsoTimestampParser(ZoneId zone) {
    this.zone = zone;
    this.fixedOffset = zone.normalized() instanceof ZoneOffset offset ? offset : null;
  }

  @Override
  public long parse(byte[] text, int from, int to) {
    long micros = parseRegular(text, from, to);
    return micros != INVALID ? micros : parseLoose(text, from, to);
  }

  /** Reads {@code 2027-01-31[T12:00:00[.250][Z|+01:00]]}. */
  private long parseRegular(byte[] text, int from, int to) {
    if (to - from < DATE_TIME_BYTES) {
      long day = to - from == DATE_BYTES ? epochDay(text, from) : INVALID;
      return day == INVALID ? INVALID : inZone(day * Timestamps.MICROS_PER_DAY);
    }
    long day = epochDay(text, from);
    int second = secondOfDay(text, from + DATE_BYTES);
    if (day == INVALID || second < 0) {
      return INVALID;
    }
    long micros = day * Timestamps.MICROS_PER_DAY + second * MICROS_PER_SECOND;
    int at = from + DATE_TIME_BYTES;
    if (at + 1 < to && text[at] == '.' && isDigit(text[at + 1])) {
      int start = ++at;
      int fraction = 0;
      for (; at < to && isDigit(text[at]); at++) {
        if (at - start < Type.MAX_TIMESTAMP_PRECISION) {
          fraction = fraction * 10 + text[at] - '0';
        }
      }
      micros += Timestamps.fractionMicros(fraction, at - start);
    }
    return at == to ? inZone(micros) : atOffset(micros, text, at, to);
  }

  private long inZone(long localMicros) {
    return fixedOffset != null
        ? localMicros - fixedOffset.getTotalSeconds() * MICROS_PER_SECOND
        : Timestamps.toUtc(localMicros, zone);
  }

  private static long atOffset(long localMicros, byte[] text, int at, int to) {
    if (to - at == 1 && text[at] == 'Z') {
      return localMicros;
    }
    if (to - at != OFFSET_BYTES || (text[at] != '+' && text[at] != '-') || text[at + 3] != ':') {
      return INVALID;
    }
    int hours = twoDigits(text, at + 1);
    int minutes = twoDigits(text, at + 4);
    if ((hours | minutes) < 0 || hours > 18 || minutes > 59) {
      return INVALID;
    }
    long offsetMicros = (hours * 3600L + minutes * 60L) * MICROS_PER_SECOND;
    return text[at] == '+' ? localMicros - offsetMicros : localMicros + offsetMicros;
  }

  private static long epochDay(byte[] text, int at) {
    int year = twoDigits(text, at) * 100 + twoDigits(text, at + 2);
    int month = twoDigits(text, at + 5);
    int day = twoDigits(text, at + 8);
    if (text[at + 4] != '-' || text[at + 7] != '-' || year < 0 || month < 1 || month > 12) {
      return INVALID;
    }
    if (day < 1 || (day > 28 && day > Month.of(month).length(Year.isLeap(year)))) {
      return INVALID;
    }
    // In years that start in March the leap day comes last, and five months make 153 days.
    int years = month > 2 ? year : year - 1;
    int months = month > 2 ? month - 3 : month + 9;
    int leapDays = (years >> 2) - Math.floorDiv(years, 100) + Math.floorDiv(years, 400);
    return years * 365L
        + leapDays
        + (153 * months + 2) / 5
        + day
        - 1
        - DAYS_FROM_MARCH_0000_TO_1970;
  }

  /** Reads {@code T12:00:00}, or gives a negative number. Loggers end a day with 24:00:00. */
  private static int secondOfDay(byte[] text, int at) {
    int hour = twoDigits(text, at + 1);
    int minute = twoDigits(text, at + 4);
    int second = twoDigits(text, at + 7);
    int total = hour * 3600 + minute * 60 + second;
    boolean marked =
        (text[at] == ' ' || text[at] == 'T') && text[at + 3] == ':' && text[at + 6] == ':';
    boolean inRange = (hour | minute | second) >= 0 && minute < 60 && second < 60;
    return marked && inRange && total <= 86_400 ? total : -1;
  }

  private long parseLoose(byte[] text, int from, int to) {
    if (to - from > MAX_LOOSE_BYTES) {
      return INVALID;
    }
    Matcher parts = LOOSE.matcher(new String(text, from, to - from, ISO_8859_1));
    String time = parts.matches() ? regularTime(parts) : null;
    if (time == null) {
      return INVALID;
    }
    byte[] regular = (regularDate(parts) + 'T' + time + regularOffset(parts)).getBytes(ISO_8859_1);
    return parseRegular(regular, 0, regular.length);
  }

  private static String regularDate(Matcher parts) {
    String compact = parts.group("compactDate");
    return compact != null
        ? compact.substring(0, 4) + '-' + compact.substring(4, 6) + '-' + compact.substring(6)
        : parts.group("year") + '-' + pad(parts.group("month")) + '-' + pad(parts.group("day"));
  }

  private static @Nullable String regularTime(Matcher parts) {
    String compact = parts.group("compactTime");
    String hour = compact == null ? parts.group("hour") : compact.substring(0, 2);
    String minute = compact == null ? parts.group("minute") : compact.substring(2, 4);
    String second = compact == null ? parts.group("second") : compact.substring(4);
    String fraction = parts.group("fraction");
    if (fraction != null && (second == null || second.isEmpty())) {
      return null;
    }
    String half = parts.group("half");
    if (half != null) {
      int clockHour = Integer.parseInt(hour);
      if (clockHour > 12) {
        return null;
      }
      hour = Integer.toString(clockHour % 12 + (half.equalsIgnoreCase("PM") ? 12 : 0));
    }
    String time = pad(hour) + ':' + pad(minute) + ':' + pad(second);
    return fraction == null ? time : time + fraction.replace(',', '.');
  }

  private static String regularOffset(Matcher parts) {
    String hours = parts.group("offsetHours");
    if (hours != null) {
      return hours + ':' + pad(parts.group("offsetMinutes"));
    }
    return parts.group("utc") == null ? "" : "Z";
  }

  private static String pad(@Nullable String digits) {
    return digits == null ? "00" : "00".substring(digits.length()) + digits;
  }

  private static int twoDigits(byte[] text, int at) {
    return isDigit(text[at]) && isDigit(text[at + 1])
        ? (text[at] - '0') * 10 + text[at + 1] - '0'
        : NOT_DIGITS;
  }
}
