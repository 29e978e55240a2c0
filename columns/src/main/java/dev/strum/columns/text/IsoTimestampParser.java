package dev.strum.columns.text;

import static dev.strum.columns.text.Bytes.isDigit;
import static dev.strum.columns.text.Timestamps.INVALID;
import static dev.strum.columns.text.Timestamps.MICROS_PER_SECOND;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.strum.columns.Type;
import java.time.Month;
import java.time.Year;
import java.time.ZoneId;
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
  private static final int DATE_MINUTE_BYTES = "2027-01-31T12:00".length();
  private static final int MAX_OFFSET_MINUTES = 18 * 60;
  private static final int DAYS_FROM_MARCH_OF_MINUS_400_TO_1970 = 865_565;
  private static final long FIRST_MONTH = word("0000-00-");
  private static final long LAST_MONTH = word("9999-19-");
  private static final long FIRST_TIME = word("00:00:00");
  private static final long LAST_TIME = word("29:59:59");
  private static final long NO_SECONDS = word("\0\0\0\0\0:00");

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

  IsoTimestampParser(ZoneId zone) {
    this.zone = zone.normalized();
  }

  @Override
  public long parse(byte[] text, int from, int to) {
    long micros = parseRegular(text, from, to);
    return micros != INVALID ? micros : parseLoose(text, from, to);
  }

  /** Reads {@code 2027-01-31[T12:00[:00[.250][Z|+01|+0100|+01:00]]]}. */
  private long parseRegular(byte[] text, int from, int to) {
    int length = to - from;
    if (length < DATE_TIME_BYTES && length != DATE_MINUTE_BYTES && length != DATE_BYTES) {
      return INVALID;
    }
    long day = epochDay(text, from);
    int second = length == DATE_BYTES ? 0 : secondOfDay(text, from, length > DATE_MINUTE_BYTES);
    if (day == INVALID || second < 0) {
      return INVALID;
    }
    long micros = day * Timestamps.MICROS_PER_DAY + second * MICROS_PER_SECOND;
    int at = from + Math.min(length, DATE_TIME_BYTES);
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
    return at == to ? Timestamps.toUtc(micros, zone) : atOffset(micros, text, at, to);
  }

  private static long atOffset(long localMicros, byte[] text, int at, int to) {
    if (to - at == 1 && text[at] == 'Z') {
      return localMicros;
    }
    int minutes =
        switch (to - at) {
          case 3 -> 0;
          case 5 -> twoDigits(text, at + 3);
          case 6 -> text[at + 3] == ':' ? twoDigits(text, at + 4) : -1;
          default -> -1;
        };
    if (minutes < 0 || (text[at] != '+' && text[at] != '-')) {
      return INVALID;
    }
    int hours = twoDigits(text, at + 1);
    if (hours < 0 || minutes > 59 || hours * 60 + minutes > MAX_OFFSET_MINUTES) {
      return INVALID;
    }
    long offsetMicros = (hours * 3600L + minutes * 60L) * MICROS_PER_SECOND;
    return text[at] == '+' ? localMicros - offsetMicros : localMicros + offsetMicros;
  }

  private static long epochDay(byte[] text, int at) {
    long pairs = digitPairs(Bytes.word(text, at), FIRST_MONTH, LAST_MONTH);
    int year = pair(pairs, 0) * 100 + pair(pairs, 2);
    int month = pair(pairs, 5);
    int day = twoDigits(text, at + 8);
    if (pairs < 0 || month < 1 || month > 12 || day < 1) {
      return INVALID;
    }
    if (day > 28 && day > Month.of(month).length(Year.isLeap(year))) {
      return INVALID;
    }
    // In years that start in March the leap day comes last, and five months make 153 days.
    int years = 400 + (month > 2 ? year : year - 1);
    int months = month > 2 ? month - 3 : month + 9;
    int days = years * 365 + (years >> 2) - years / 100 + years / 400 + (153 * months + 2) / 5;
    return days + day - 1L - DAYS_FROM_MARCH_OF_MINUS_400_TO_1970;
  }

  /** Reads the time after a date, or gives a negative number. Loggers end a day with 24:00. */
  private static int secondOfDay(byte[] text, int from, boolean hasSeconds) {
    long time =
        hasSeconds
            ? Bytes.word(text, from + DATE_BYTES + 1)
            : Bytes.word(text, from + Long.BYTES) >>> 24 | NO_SECONDS;
    long pairs = digitPairs(time, FIRST_TIME, LAST_TIME);
    int second = pair(pairs, 0) * 3600 + pair(pairs, 3) * 60 + pair(pairs, 6);
    byte mark = text[from + DATE_BYTES];
    return (mark == ' ' || mark == 'T') && pairs >= 0 && second <= 86_400 ? second : -1;
  }

  /**
   * Gives each byte the value of the two digits that start there, or is negative unless each lies
   * between its matches in {@code first} and {@code last}.
   */
  private static long digitPairs(long word, long first, long last) {
    long digits = word ^ first;
    return Bytes.markAbove(digits, first ^ last) != 0 ? -1 : digits * 10 + (digits >>> Byte.SIZE);
  }

  private static int pair(long pairs, int index) {
    return (int) (pairs >>> (Byte.SIZE * index)) & 0xFF;
  }

  private static long word(String text) {
    return Bytes.word(text.getBytes(ISO_8859_1), 0);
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
        : -1;
  }
}
