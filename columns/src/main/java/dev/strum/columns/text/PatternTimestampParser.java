package dev.strum.columns.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.strum.columns.TimePatterns;
import dev.strum.columns.UserException;
import dev.strum.columns.Values;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;

/** Reads timestamps by a {@link DateTimeFormatter} pattern. */
final class PatternTimestampParser implements Timestamps.Parser {
  /** Leniency lets {@code yyyy} match "24", which never means the year 24. */
  static final int MIN_YEAR = 100;

  private final DateTimeFormatter formatter;
  private final ZoneId zone;

  PatternTimestampParser(String pattern, ZoneId zone) {
    this.zone = zone;
    refuseSlips(pattern);
    try {
      // Only strict resolving refuses 30 February, and it needs an era to go with yyyy.
      formatter =
          TimePatterns.append(
                  new DateTimeFormatterBuilder().parseCaseInsensitive().parseLenient(), pattern)
              .parseDefaulting(ChronoField.ERA, 1)
              .toFormatter(Locale.ENGLISH)
              .withResolverStyle(ResolverStyle.STRICT);
    } catch (IllegalArgumentException e) {
      throw badPattern(pattern, String.valueOf(e.getMessage()));
    }
  }

  @Override
  public long parse(byte[] text, int from, int to) {
    try {
      TemporalAccessor parsed = formatter.parse(new String(text, from, to - from, UTF_8).strip());
      LocalDateTime time =
          LocalDateTime.of(
              field(parsed, ChronoField.YEAR, 1970),
              field(parsed, ChronoField.MONTH_OF_YEAR, 1),
              field(parsed, ChronoField.DAY_OF_MONTH, 1),
              field(parsed, ChronoField.HOUR_OF_DAY, 0),
              field(parsed, ChronoField.MINUTE_OF_HOUR, 0),
              field(parsed, ChronoField.SECOND_OF_MINUTE, 0),
              field(parsed, ChronoField.NANO_OF_SECOND, 0));
      if (time.getYear() < MIN_YEAR || time.getYear() > Values.LAST_YEAR) {
        return Timestamps.INVALID;
      }
      return Timestamps.toUtc(Values.toMicros(time), zoneOf(parsed));
    } catch (DateTimeException e) {
      return Timestamps.INVALID;
    }
  }

  private ZoneId zoneOf(TemporalAccessor parsed) {
    ZoneId given = parsed.query(TemporalQueries.offset());
    if (given == null) {
      given = parsed.query(TemporalQueries.zoneId());
    }
    return given == null ? zone : given;
  }

  private static int field(TemporalAccessor parsed, ChronoField field, int fallback) {
    return parsed.isSupported(field) ? parsed.get(field) : fallback;
  }

  /** Each of these would leave a field at its default without a word. */
  private static void refuseSlips(String pattern) {
    String letters = TimePatterns.lettersOf(pattern);
    if (hasAny(letters, "hK") && !hasAny(letters, "aB")) {
      throw badPattern(pattern, "hh counts to 12 and needs 'a' for AM or PM; HH counts to 23");
    }
    if (hasAny(letters, "Y") && !hasAny(letters, "w")) {
      throw badPattern(pattern, "YYYY is the year of a numbered week; the year is yyyy");
    }
    if (hasAny(letters, "D") && hasAny(letters, "ML")) {
      throw badPattern(pattern, "DD is the day of the year; the day of the month is dd");
    }
    if (hasAny(letters, "m") && !hasAny(letters, "HhKks")) {
      throw badPattern(pattern, "mm is the minute; the month is MM");
    }
    if (hasAny(letters, "d") && hasAny(letters, "yu") && !hasAny(letters, "ML")) {
      throw badPattern(pattern, "it has a year and a day but no month, which is MM");
    }
  }

  private static boolean hasAny(String letters, String wanted) {
    return wanted.chars().anyMatch(letter -> letters.indexOf(letter) >= 0);
  }

  private static UserException badPattern(String pattern, String cause) {
    return new UserException(
        UserException.Category.BAD_OPTION,
        "the time pattern '%s' cannot be used: %s".formatted(pattern, cause));
  }
}
