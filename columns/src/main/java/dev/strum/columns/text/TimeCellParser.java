package dev.strum.columns.text;

import dev.strum.columns.LongColumnBuilder;
import dev.strum.columns.Schema;
import dev.strum.columns.Type;

/** Reads TIMESTAMP and DATE cells. */
final class TimeCellParser extends CellParser {
  private final TimeSpelling spelling;
  private final boolean isDate;
  private final Timestamps.Parser parser;

  TimeCellParser(Schema.Field field, TextOptions options, int rows) {
    super(field, options, rows);
    spelling = options.time;
    isDate = type.kind() == Type.Kind.DATE;
    parser = isDate ? spelling.dates() : spelling.timestamps();
  }

  @Override
  boolean append(byte[] text, int from, int to) {
    long micros = parser.parse(text, from, to);
    if (micros == Timestamps.INVALID || (isDate && micros % Timestamps.MICROS_PER_DAY != 0)) {
      return false;
    }
    ((LongColumnBuilder) builder)
        .append(
            isDate
                ? micros / Timestamps.MICROS_PER_DAY
                : Timestamps.truncate(micros, type.precision()));
    return true;
  }

  @Override
  String advice(String value) {
    return isDate && value.contains(":")
        ? "to keep a time of day, declare it TIMESTAMP"
        : spelling.advice();
  }
}
