package dev.strum.columns.expression;

import dev.strum.columns.UserException;
import dev.strum.columns.UserException.Category;

/** A unit of time: a fixed count of microseconds, or else one of months. */
enum Unit {
  MICROSECOND(1, 0),
  MILLISECOND(1_000, 0),
  SECOND(Micros.PER_SECOND, 0),
  MINUTE(Micros.PER_MINUTE, 0),
  HOUR(Micros.PER_HOUR, 0),
  DAY(Micros.PER_DAY, 0),
  WEEK(7 * Micros.PER_DAY, 0),
  MONTH(0, 1),
  QUARTER(0, 3),
  YEAR(0, 12);

  final long micros;
  final int months;

  Unit(long micros, int months) {
    this.micros = micros;
    this.months = months;
  }

  /** The unit that a call's first argument names. */
  static Unit of(Expression.Call call) {
    String name = nameIn(call);
    try {
      return valueOf(name);
    } catch (IllegalArgumentException unknown) {
      throw new UserException(Category.UNSUPPORTED, "the time unit " + name + " is not supported");
    }
  }

  static String nameIn(Expression.Call call) {
    return String.valueOf(((Expression.Literal) call.arguments().get(0)).value());
  }
}
