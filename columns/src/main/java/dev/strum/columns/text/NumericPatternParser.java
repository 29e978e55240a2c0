package dev.strum.columns.text;

import static dev.strum.columns.text.Timestamps.INVALID;

import dev.strum.columns.Values;
import java.time.LocalDate;
import java.time.Month;
import java.time.Year;
import java.time.ZoneId;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * A quick reading of patterns such as {@code dd/MM/yyyy HH:mm:ss}, whose fields are all numbers
 * with one sign between them. It leaves whatever else to the general parser, by finding it invalid.
 */
final class NumericPatternParser implements Timestamps.Parser {
  private static final String FIELD = "(?:yyyy|MM?|dd?|HH?|mm?|ss?|S{1,6})";
  private static final Pattern NUMERIC = Pattern.compile(FIELD + "(?:[-/.:, T]" + FIELD + "){0,6}");
  private static final int MAX_FRACTION_DIGITS = 6;

  /** A letter for each field, at the even places, and the signs between them. */
  private final char[] layout;

  private final ZoneId zone;

  private NumericPatternParser(String layout, ZoneId zone) {
    this.layout = layout.toCharArray();
    this.zone = zone.normalized();
  }

  /** For a pattern with a whole date and then the leading fields of a time, each field once. */
  static Optional<Timestamps.Parser> of(String pattern, ZoneId zone) {
    String unquoted = pattern.replace("'T'", "T");
    String layout = unquoted.replaceAll("(.)\\1+", "$1");
    boolean suits =
        NUMERIC.matcher(unquoted).matches()
            && layout.replaceAll("[^yMdHmsS]", "").matches("(yMd|dMy|Mdy)(H(m(sS?)?)?)?");
    return suits ? Optional.of(new NumericPatternParser(layout, zone)) : Optional.empty();
  }

  @Override
  public long parse(byte[] text, int from, int to) {
    int year = 0;
    int month = 0;
    int day = 0;
    long microOfDay = 0;
    int at = from;
    for (int place = 0; place < layout.length; place += 2) {
      if (place > 0 && (at == to || text[at++] != layout[place - 1])) {
        return INVALID;
      }
      int start = at;
      int value = 0;
      while (at < to && Bytes.isDigit(text[at]) && at - start < MAX_FRACTION_DIGITS) {
        value = 10 * value + text[at++] - '0';
      }
      char field = layout[place];
      if (at == start
          || (field == 'H' && value > 23)
          || ((field == 'm' || field == 's') && value > 59)) {
        return INVALID;
      }
      switch (field) {
        case 'y' -> year = value;
        case 'M' -> month = value;
        case 'd' -> day = value;
        case 'H' -> microOfDay += value * 3_600L * Timestamps.MICROS_PER_SECOND;
        case 'm' -> microOfDay += value * 60L * Timestamps.MICROS_PER_SECOND;
        case 's' -> microOfDay += value * Timestamps.MICROS_PER_SECOND;
        default -> microOfDay += Timestamps.fractionMicros(value, at - start);
      }
    }
    if (at < to || !isDate(year, month, day)) {
      return INVALID;
    }
    long midnight = LocalDate.of(year, month, day).toEpochDay() * Timestamps.MICROS_PER_DAY;
    return Timestamps.toUtc(midnight + microOfDay, zone);
  }

  private static boolean isDate(int year, int month, int day) {
    return year >= PatternTimestampParser.MIN_YEAR
        && year <= Values.LAST_YEAR
        && month >= 1
        && month <= 12
        && day >= 1
        && day <= Month.of(month).length(Year.isLeap(year));
  }
}
