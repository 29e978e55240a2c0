package dev.strum.columns.text;

import static dev.strum.columns.text.Timestamps.INVALID;

import java.util.Arrays;
import java.util.Optional;

/** Reads timestamps that count some unit since 1970, perhaps with a fraction. */
enum EpochUnit implements Timestamps.Parser {
  SECONDS(6),
  MILLIS(3),
  MICROS(0),
  NANOS(-3);

  /** The start of the year 10000. */
  private static final long END_MICROS = 253_402_300_800L * Timestamps.MICROS_PER_SECOND;

  /** How many places the point moves to the right to give microseconds. */
  final int microDigits;

  EpochUnit(int microDigits) {
    this.microDigits = microDigits;
  }

  /** The unit of a format such as {@code epoch-millis}. */
  static Optional<EpochUnit> named(String format) {
    return Arrays.stream(values())
        .filter(unit -> format.equalsIgnoreCase("epoch-" + unit))
        .findFirst();
  }

  /** Takes the unit from the count of digits, which settles it for the years 2001 to 2286. */
  static long parseByLength(byte[] text, int from, int to) {
    return switch (Bytes.skipDigits(text, from, to) - from) {
      case 10 -> SECONDS.parse(text, from, to);
      case 13 -> MILLIS.parse(text, from, to);
      case 16 -> MICROS.parse(text, from, to);
      case 19 -> NANOS.parse(text, from, to);
      default -> INVALID;
    };
  }

  @Override
  public long parse(byte[] text, int from, int to) {
    boolean negative = from < to && text[from] == '-';
    int start = negative ? from + 1 : from;
    int point = Bytes.skipDigits(text, start, to);
    boolean hasFraction = point < to && (text[point] == '.' || text[point] == ',');
    if (point == start || (hasFraction ? Bytes.skipDigits(text, point + 1, to) : point) != to) {
      return INVALID;
    }
    long micros = 0;
    int end = point + microDigits + (microDigits > 0 ? 1 : 0);
    for (int at = start; at < end && micros < END_MICROS; at++) {
      if (at != point) {
        micros = micros * 10 + (at < to ? text[at] - '0' : 0);
      }
    }
    if (micros >= END_MICROS) {
      return INVALID;
    }
    return negative ? -micros : micros;
  }
}
