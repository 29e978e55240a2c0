package dev.strum.columns.text;

import java.util.regex.Pattern;

/** Which marks numbers have before their fractions, and between their thousands. */
enum NumberStyle {
  /** Only a point, as in JSON and between commas. */
  POINT(true, false),
  /** A point or a comma. */
  EITHER(true, true),
  /** Either, but the input began with points, so the comma of 1,234 may well mark thousands. */
  MOSTLY_POINT(true, true),
  /** Either, but the input began with commas, so the point of 1.234 may well mark thousands. */
  MOSTLY_COMMA(true, true),
  /** Declared to be as in 1,234.5. */
  GROUPED_POINT(true, false),
  /** Declared to be as in 1.234,5. */
  GROUPED_COMMA(false, true);

  private final boolean point;
  private final boolean comma;

  NumberStyle(boolean point, boolean comma) {
    this.point = point;
    this.comma = comma;
  }

  boolean isDecimalMark(byte character) {
    return character == '.' ? point : character == ',' && comma;
  }

  /** Whether this decimal mark, in a number that would fit either use, may mark thousands. */
  boolean isDoubtful(byte mark) {
    return this == (mark == ',' ? MOSTLY_POINT : MOSTLY_COMMA);
  }

  /** The style for integers, among which 1,000 is far more often a thousand than one. */
  NumberStyle forIntegers() {
    return this == EITHER ? MOSTLY_POINT : this;
  }

  /** Drops the marks between thousands, if this style has them and they are in their places. */
  String ungroup(String number) {
    if (this != GROUPED_POINT && this != GROUPED_COMMA) {
      return number;
    }
    return (point ? Grouping.BEFORE_POINT : Grouping.BEFORE_COMMA).remove(number);
  }

  private record Grouping(Pattern number, Pattern mark) {
    static final Grouping BEFORE_POINT = of("[,'\\h]", "\\.");
    static final Grouping BEFORE_COMMA = of("[.'\\h]", ",");

    static Grouping of(String mark, String decimalMark) {
      String number = "[-+]?[1-9]\\d{0,2}(?:" + mark + "\\d{3}){1,12}(?:" + decimalMark + "\\d+)?";
      return new Grouping(Pattern.compile(number), Pattern.compile(mark));
    }

    String remove(String text) {
      return number.matcher(text).matches() ? mark.matcher(text).replaceAll("") : text;
    }
  }
}
