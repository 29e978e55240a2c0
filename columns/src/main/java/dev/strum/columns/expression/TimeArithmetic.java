package dev.strum.columns.expression;

import dev.strum.columns.Column;
import dev.strum.columns.Type;
import dev.strum.columns.Values;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.temporal.ChronoField;
import java.time.temporal.IsoFields;
import java.time.temporal.TemporalField;
import java.util.function.LongUnaryOperator;

/** Functions that shift, measure, split and round times. */
final class TimeArithmetic {
  /** Weeks start on Sunday, and this is the first Sunday of 1970. */
  private static final long WEEK_ORIGIN = 3 * Micros.PER_DAY;

  private static final int MAX_MONTHS = 12 * (Values.LAST_YEAR + 1);

  private TimeArithmetic() {}

  static Kernel kernel(Expression.Call call) {
    return switch (call.function()) {
      case ADD_MICROS -> TimeArithmetic::addMicros;
      case ADD_MONTHS -> (RowFunction) TimeArithmetic::addMonths;
      case TIMESTAMP_DIFF -> difference(Unit.of(call));
      case EXTRACT -> extract(call);
      default -> round(Unit.of(call), call.function() == ScalarFunction.CEIL_TIME);
    };
  }

  private static Column addMicros(Operands operands) {
    long[] times = operands.longs(0);
    long[] spans = operands.longs(1);
    long[] results = new long[operands.size()];
    for (int row = 0; row < results.length; row++) {
      results[row] = times[row] + spans[row];
    }
    // Times are small beside a long, so a sum that wraps around lands out of range too.
    return Micros.checked(operands, results);
  }

  private static Object addMonths(Row row) {
    boolean isDate = row.resultType().kind() == Type.Kind.DATE;
    LocalDateTime start =
        isDate ? LocalDate.ofEpochDay(row.integer(0)).atStartOfDay() : row.dateTime(0);
    LocalDateTime end =
        start.plusMonths(Math.max(-MAX_MONTHS, Math.min(row.integer(1), MAX_MONTHS)));
    if (!Micros.inRange(Values.toMicros(end))) {
      throw Micros.outOfRange(row);
    }
    return isDate ? end.toLocalDate() : end;
  }

  private static Kernel difference(Unit unit) {
    if (unit.months > 0) {
      return (RowFunction) row -> monthsBetween(row.dateTime(1), row.dateTime(2)) / unit.months;
    }
    return operands -> {
      long[] starts = operands.longs(1);
      long[] ends = operands.longs(2);
      long[] results = new long[operands.size()];
      for (int row = 0; row < results.length; row++) {
        results[row] = (ends[row] - starts[row]) / unit.micros;
      }
      return operands.result(results);
    };
  }

  /** The inverse of adding months, so that from 31 January to 28 February is one. */
  private static long monthsBetween(LocalDateTime start, LocalDateTime end) {
    if (end.isBefore(start)) {
      return -monthsBetween(end, start);
    }
    long months =
        end.getLong(ChronoField.PROLEPTIC_MONTH) - start.getLong(ChronoField.PROLEPTIC_MONTH);
    return start.plusMonths(months).isAfter(end) ? months - 1 : months;
  }

  private static Kernel extract(Expression.Call call) {
    return switch (Unit.nameIn(call)) {
      case "EPOCH" -> TimeArithmetic::epochSeconds;
      case "DOW" -> byDay(day -> LocalDate.ofEpochDay(day).getDayOfWeek().getValue() % 7 + 1);
      case "ISODOW" -> dateField(ChronoField.DAY_OF_WEEK);
      case "DOY" -> dateField(ChronoField.DAY_OF_YEAR);
      case "DECADE" -> byDay(day -> LocalDate.ofEpochDay(day).getYear() / 10);
      case "CENTURY" -> byDay(day -> (LocalDate.ofEpochDay(day).getYear() + 99) / 100);
      case "MILLENNIUM" -> byDay(day -> (LocalDate.ofEpochDay(day).getYear() + 999) / 1000);
      case "ISOYEAR" -> dateField(IsoFields.WEEK_BASED_YEAR);
      default ->
          switch (Unit.of(call)) {
            case MICROSECOND -> clockField(Unit.MICROSECOND, Unit.SECOND);
            case MILLISECOND -> clockField(Unit.MILLISECOND, Unit.SECOND);
            case SECOND -> clockField(Unit.SECOND, Unit.MINUTE);
            case MINUTE -> clockField(Unit.MINUTE, Unit.HOUR);
            case HOUR -> clockField(Unit.HOUR, Unit.DAY);
            case DAY -> dateField(ChronoField.DAY_OF_MONTH);
            case WEEK -> dateField(IsoFields.WEEK_OF_WEEK_BASED_YEAR);
            case MONTH -> dateField(ChronoField.MONTH_OF_YEAR);
            case QUARTER -> dateField(IsoFields.QUARTER_OF_YEAR);
            case YEAR -> dateField(ChronoField.YEAR);
          };
    };
  }

  private static Column epochSeconds(Operands operands) {
    long[] times = operands.longs(1);
    long[] results = new long[operands.size()];
    for (int row = 0; row < results.length; row++) {
      results[row] = Math.floorDiv(times[row], Micros.PER_SECOND);
    }
    return operands.result(results);
  }

  private static Kernel clockField(Unit unit, Unit within) {
    return operands ->
        operands.result(
            bySpan(operands, unit.micros, 0, t -> Math.floorMod(t, within.micros) / unit.micros));
  }

  private static Kernel dateField(TemporalField field) {
    return byDay(day -> LocalDate.ofEpochDay(day).getLong(field));
  }

  private static Kernel byDay(LongUnaryOperator ofDay) {
    return operands ->
        operands.result(
            bySpan(operands, Micros.PER_DAY, 0, t -> ofDay.applyAsLong(t / Micros.PER_DAY)));
  }

  /** The ceiling of a time is the end of the unit that holds the microsecond before it. */
  private static Kernel round(Unit unit, boolean up) {
    int units = up ? 1 : 0;
    if (unit.months == 0) {
      long origin = (unit == Unit.WEEK ? WEEK_ORIGIN : 0) + units;
      LongUnaryOperator boundary = start -> start + units * (unit.micros - 1);
      return operands -> Micros.checked(operands, bySpan(operands, unit.micros, origin, boundary));
    }
    LongUnaryOperator boundary =
        start -> {
          LocalDate month = Values.toDateTime(start).toLocalDate().withDayOfMonth(1);
          int passed = (month.getMonthValue() - 1) % unit.months;
          return Micros.startOf(month.plusMonths((long) units * unit.months - passed));
        };
    return operands -> Micros.checked(operands, bySpan(operands, Micros.PER_DAY, units, boundary));
  }

  /**
   * Cuts time into equal spans, one of which starts at {@code origin}, and maps the second operand
   * to a function of its span's start. Neighbouring rows mostly share a span, and then cost neither
   * a division nor a look at the calendar.
   */
  private static long[] bySpan(
      Operands operands, long length, long origin, LongUnaryOperator ofStart) {
    long[] times = operands.longs(1);
    long[] results = new long[operands.size()];
    long start = 0;
    long end = 0;
    long result = 0;
    for (int row = 0; row < results.length; row++) {
      long time = times[row];
      if ((time < start || time >= end) && !operands.isNull(row)) {
        start = Micros.floor(time - origin, length) + origin;
        end = start + length;
        result = ofStart.applyAsLong(start);
      }
      results[row] = result;
    }
    return results;
  }
}
