package dev.strum.columns.expression;

import dev.strum.columns.Column;
import dev.strum.columns.Type;
import dev.strum.columns.UserException;
import dev.strum.columns.UserException.Category;
import dev.strum.columns.Values;
import dev.strum.columns.text.Timestamps;
import java.time.LocalDate;

/** The scale and range of timestamps. */
final class Micros {
  static final long PER_SECOND = Timestamps.MICROS_PER_SECOND;
  static final long PER_MINUTE = 60 * PER_SECOND;
  static final long PER_HOUR = 60 * PER_MINUTE;
  static final long PER_DAY = Timestamps.MICROS_PER_DAY;
  static final long MIN = startOf(LocalDate.of(0, 1, 1));
  static final long MAX = startOf(LocalDate.of(Values.LAST_YEAR + 1, 1, 1)) - 1;

  private Micros() {}

  static long startOf(LocalDate date) {
    return date.toEpochDay() * PER_DAY;
  }

  static boolean inRange(long micros) {
    return micros >= MIN && micros <= MAX;
  }

  /** The microseconds between neighbouring values of a TIMESTAMP or DATE. */
  static long step(Type type) {
    return type.kind() == Type.Kind.DATE
        ? PER_DAY
        : NarrowDecimals.powerOfTen(Type.MAX_TIMESTAMP_PRECISION - type.precision());
  }

  static long floor(long micros, long step) {
    return step == 1 ? micros : micros - Math.floorMod(micros, step);
  }

  /** The result of a call, provided that these times are in range. */
  static Column checked(Operands operands, long[] times) {
    for (int row = 0; row < times.length; row++) {
      if (!inRange(times[row]) && !operands.isNull(row)) {
        throw outOfRange(new Row(operands, row));
      }
    }
    return operands.result(times);
  }

  static UserException outOfRange(Row row) {
    return row.error(Category.OVERFLOW, "is outside the years 0000 to " + Values.LAST_YEAR);
  }
}
