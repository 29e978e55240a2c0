package dev.strum.columns.expression;

import dev.strum.columns.BytesColumn;
import dev.strum.columns.Column;
import dev.strum.columns.LongColumnBuilder;
import dev.strum.columns.Type;
import dev.strum.columns.UserException.Category;
import dev.strum.columns.Values;
import dev.strum.columns.WallClock;
import dev.strum.columns.text.Timestamps;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.function.LongUnaryOperator;

/** Functions between times and their fields, epoch numbers and text. */
final class TimeConversions {
  private TimeConversions() {}

  static Kernel kernel(Expression.Call call) {
    return switch (call.function()) {
      case MAKE_DATE -> TimeConversions::makeDate;
      case MAKE_TIMESTAMP -> TimeConversions::makeTimestamp;
      case FROM_EPOCH -> TimeConversions::fromEpoch;
      case DATE_FORMAT -> TimePrinter.kernel();
      case CHANGE_ZONE -> changeZone(call);
      default -> parse(call.type());
    };
  }

  /** Between DATEs, TIMEs and TIMESTAMPs of any precision. */
  static Column cast(Operands operands) {
    Type to = operands.call().type();
    long scale = operands.type(0).kind() == Type.Kind.DATE ? Micros.PER_DAY : 1;
    long step = Micros.step(operands.type(0)) < Micros.step(to) ? Micros.step(to) : 1;
    boolean toTimeOfDay = to.kind() == Type.Kind.TIME;
    boolean toDate = to.kind() == Type.Kind.DATE;
    long[] values = operands.longs(0);
    long[] results = new long[operands.size()];
    for (int row = 0; row < results.length; row++) {
      long micros = toTimeOfDay ? Math.floorMod(values[row], Micros.PER_DAY) : values[row] * scale;
      results[row] = toDate ? Math.floorDiv(micros, Micros.PER_DAY) : Micros.floor(micros, step);
    }
    return operands.result(results);
  }

  private static Column makeDate(Operands operands) {
    return operands.result(epochDays(operands));
  }

  private static long[] epochDays(Operands operands) {
    long[] years = operands.longs(0);
    long[] months = operands.longs(1);
    long[] days = operands.longs(2);
    boolean[] nulls = operands.nulls();
    long[] results = new long[operands.size()];
    int last = -1;
    for (int row = 0; row < results.length; row++) {
      if (nulls == null || !nulls[row]) {
        boolean sameDay =
            last >= 0
                && days[row] == days[last]
                && months[row] == months[last]
                && years[row] == years[last];
        results[row] = sameDay ? results[last] : epochDay(new Row(operands, row));
        last = row;
      }
    }
    return results;
  }

  private static long epochDay(Row row) {
    long year = row.integer(0);
    if (year < 0 || year > Values.LAST_YEAR) {
      throw Micros.outOfRange(row);
    }
    try {
      return LocalDate.of(
              (int) year, Math.toIntExact(row.integer(1)), Math.toIntExact(row.integer(2)))
          .toEpochDay();
    } catch (DateTimeException | ArithmeticException noSuchDay) {
      throw row.error(Category.BAD_VALUE, "names a day that does not exist");
    }
  }

  /** Loggers write a leap second as 60 and the end of a day as 24:00:00, so both carry over. */
  private static Column makeTimestamp(Operands operands) {
    long[] hours = operands.longs(3);
    long[] minutes = operands.longs(4);
    double[] seconds = operands.doubles(5);
    long step = Micros.step(operands.call().type());
    long[] results = epochDays(operands);
    for (int row = 0; row < results.length; row++) {
      long hour = hours[row];
      long minute = minutes[row];
      double second = seconds[row];
      boolean valid =
          hour == 24
              ? minute == 0 && second == 0
              : hour >= 0 && hour < 24 && minute >= 0 && minute < 60 && second >= 0 && second <= 60;
      if (!valid && !operands.isNull(row)) {
        throw new Row(operands, row).error(Category.BAD_VALUE, "names a time that does not exist");
      }
      results[row] =
          results[row] * Micros.PER_DAY
              + hour * Micros.PER_HOUR
              + minute * Micros.PER_MINUTE
              + Micros.floor((long) Math.rint(second * Micros.PER_SECOND), step);
    }
    return Micros.checked(operands, results);
  }

  private static Column fromEpoch(Operands operands) {
    boolean isDouble = operands.type(0).layout() == Type.Layout.DOUBLE;
    long[] digits = operands.longs(1);
    long step = Micros.step(operands.call().type());
    long[] results = new long[operands.size()];
    for (int position = 0; position < results.length; position++) {
      if (operands.isNull(position)) {
        continue;
      }
      Row row = new Row(operands, position);
      if (digits[position] != 0 && digits[position] != 3 && digits[position] != 6) {
        throw row.error(Category.BAD_VALUE, "needs a precision of 0, 3 or 6");
      }
      long unit = NarrowDecimals.powerOfTen(Type.MAX_TIMESTAMP_PRECISION - (int) digits[position]);
      double count = isDouble ? row.real(0) : (double) row.integer(0);
      // Refuses NaN and what could wrap around; the exact bounds are checked at the end.
      if (Double.isNaN(count) || Math.abs(count * unit) > 2.0 * Micros.MAX) {
        throw Micros.outOfRange(row);
      }
      long whole = isDouble ? (long) count : row.integer(0);
      long fraction = isDouble ? Math.round((count - (double) whole) * unit) : 0;
      results[position] = Micros.floor(whole * unit + fraction, step);
    }
    return Micros.checked(operands, results);
  }

  /**
   * Text to a DATE or TIMESTAMP, by a pattern if there is one; NULL where it does not match. An
   * instant with no offset is read in its type's zone.
   */
  static Kernel parse(Type type) {
    ZoneId zone = type.isInstant() ? WallClock.zoneNamed(type.zone()).normalized() : ZoneOffset.UTC;
    Timestamps.Parser iso = Timestamps.iso(zone);
    Latest<Timestamps.Parser> parsers = new Latest<>(row -> parser(row.string(1), zone));
    return operands -> {
      long step = Micros.step(type);
      long unit = type.kind() == Type.Kind.DATE ? Micros.PER_DAY : 1;
      BytesColumn text = operands.bytes(0);
      int[] offsets = text.offsets();
      LongColumnBuilder results = new LongColumnBuilder(operands.size());
      for (int row = 0; row < operands.size(); row++) {
        long micros = Timestamps.INVALID;
        if (!operands.isNull(row)) {
          Timestamps.Parser parser =
              operands.count() == 1 ? iso : parsers.get(new Row(operands, row));
          micros = parser.parse(text.data(), offsets[row], offsets[row + 1]);
        }
        if (Micros.inRange(micros)) {
          results.append(Micros.floor(micros, step) / unit);
        } else {
          results.appendNull();
        }
      }
      return results.build();
    };
  }

  /** As in Flink, a pattern that starts as ISO 8601 does takes that standard's other forms too. */
  private static Timestamps.Parser parser(String pattern, ZoneId zone) {
    Timestamps.Parser exact = Timestamps.pattern(pattern, zone);
    return pattern.startsWith("yyyy-MM-dd") ? exact.or(Timestamps.iso(zone)) : exact;
  }

  private static Kernel changeZone(Expression.Call call) {
    boolean zonesVary = !call.arguments().stream().skip(1).allMatch(Simplifier::isValue);
    Latest<LongUnaryOperator> changes = new Latest<>(TimeConversions::betweenZones);
    return operands -> {
      long[] times = operands.longs(0);
      boolean[] nulls = operands.nulls();
      long[] results = new long[operands.size()];
      LongUnaryOperator change = null;
      for (int row = 0; row < results.length; row++) {
        if (nulls == null || !nulls[row]) {
          change = change == null || zonesVary ? changes.get(new Row(operands, row)) : change;
          results[row] = change.applyAsLong(times[row]);
        }
      }
      return Micros.checked(operands, results);
    };
  }

  private static LongUnaryOperator betweenZones(Row row) {
    WallClock from = new WallClock(WallClock.zoneNamed(row.string(1)));
    WallClock to = new WallClock(WallClock.zoneNamed(row.string(2)));
    return time -> to.reading(from.instant(time));
  }
}
