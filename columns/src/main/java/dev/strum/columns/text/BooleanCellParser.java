package dev.strum.columns.text;

import dev.strum.columns.LongColumnBuilder;
import dev.strum.columns.Schema;

/** Reads BOOLEAN cells. */
final class BooleanCellParser extends CellParser {
  private static final Words TRUE = new Words("true", "1", "t", "yes", "y", "on");
  private static final Words FALSE = new Words("false", "0", "f", "no", "n", "off");

  BooleanCellParser(Schema.Field field, TextOptions options, int rows) {
    super(field, options, rows);
  }

  @Override
  boolean append(byte[] text, int from, int to) {
    boolean isTrue = TRUE.contains(text, from, to);
    if (!isTrue && !FALSE.contains(text, from, to)) {
      return false;
    }
    ((LongColumnBuilder) builder).append(isTrue ? 1 : 0);
    return true;
  }

  @Override
  String advice(String value) {
    return "it must be true or false, yes or no, on or off, or 1 or 0";
  }
}
