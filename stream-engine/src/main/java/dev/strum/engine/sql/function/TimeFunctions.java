package dev.strum.engine.sql.function;

import static dev.strum.columns.expression.Expression.call;
import static dev.strum.columns.expression.ScalarFunction.CHANGE_ZONE;
import static dev.strum.columns.expression.ScalarFunction.DATE_FORMAT;
import static dev.strum.columns.expression.ScalarFunction.EXTRACT;
import static dev.strum.columns.expression.ScalarFunction.FROM_EPOCH;
import static dev.strum.columns.expression.ScalarFunction.MAKE_DATE;
import static dev.strum.columns.expression.ScalarFunction.MAKE_TIMESTAMP;
import static dev.strum.columns.expression.ScalarFunction.TIMESTAMP_DIFF;
import static dev.strum.columns.expression.ScalarFunction.TO_DATE;
import static dev.strum.columns.expression.ScalarFunction.TO_TIMESTAMP;

import dev.strum.columns.Type;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.ScalarFunction;
import dev.strum.engine.sql.value.Arguments;
import dev.strum.engine.sql.value.Conversions;
import dev.strum.engine.sql.value.Instants;
import dev.strum.engine.sql.value.Literals;
import dev.strum.engine.sql.value.NumberTypes;
import java.time.LocalDate;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** The functions of dates and timestamps. */
final class TimeFunctions {
  private static final int MILLISECOND_DIGITS = 3;
  private static final Expression DEFAULT_PATTERN = Literals.text("yyyy-MM-dd HH:mm:ss");
  private static final Expression EPOCH =
      new Expression.Literal(LocalDate.EPOCH.atStartOfDay(), Type.timestamp(0));
  private static final List<String> UNITS =
      List.of(
          "MICROSECOND",
          "MILLISECOND",
          "SECOND",
          "MINUTE",
          "HOUR",
          "DAY",
          "WEEK",
          "MONTH",
          "QUARTER",
          "YEAR");
  private static final List<String> FIELDS =
      Stream.concat(
              UNITS.stream(),
              Stream.of(
                  "DOW",
                  "ISODOW",
                  "DOY",
                  "ISOYEAR",
                  "DECADE",
                  "CENTURY",
                  "MILLENNIUM",
                  "EPOCH",
                  "NANOSECOND"))
          .toList();

  private TimeFunctions() {}

  static void define(Functions functions) {
    functions.add("EXTRACT", 2, 2, TimeFunctions::extract);
    for (String field :
        List.of("SECOND", "MINUTE", "HOUR", "DAY", "WEEK", "MONTH", "QUARTER", "YEAR")) {
      functions.add(field, 1, 1, given -> extract(field, given.timestamp(0)));
    }
    Map.of("DAYOFMONTH", "DAY", "DAYOFWEEK", "DOW", "DAYOFYEAR", "DOY")
        .forEach(
            (name, field) ->
                functions.add(name, 1, 1, given -> extract(field, given.timestamp(0))));
    functions.add(
        "TIMESTAMPADD",
        3,
        3,
        given ->
            Span.of(unit(given, 0, UNITS))
                .times(given.integer(1), given.call())
                .addTo(given.time(2), given.call()));
    functions.add("TIMESTAMPDIFF", 3, 3, TimeFunctions::difference);
    functions.add("MAKE_TIMESTAMP", 6, 6, TimeFunctions::makeTimestamp);
    functions.add(
        "MAKE_DATE",
        3,
        3,
        given -> new Expression.Call(MAKE_DATE, given.all(given::integer), Type.DATE));
    functions.add("TO_TIMESTAMP", 1, 2, TimeFunctions::toTimestamp);
    functions.add("TO_DATE", 1, 2, given -> parse(TO_DATE, Type.DATE, given));
    functions.add("TO_TIMESTAMP_LTZ", 1, 3, TimeFunctions::toInstant);
    functions.add("CONVERT_TZ", 3, 3, TimeFunctions::convertZone);
    functions.add("DATE_FORMAT", 2, 2, TimeFunctions::format);
    functions.add("FROM_UNIXTIME", 1, 2, TimeFunctions::fromUnixTime);
    functions.add(
        "UNIX_TIMESTAMP",
        0,
        2,
        given -> extract("EPOCH", given.count() == 0 ? Clocks.now() : readInstant(given)));
  }

  /** FLOOR or CEIL of a time TO a unit. */
  static Expression round(ScalarFunction function, Arguments given) {
    Expression timestamp = given.timestamp(0);
    String unit = unit(given, 1, UNITS);
    Expression rounded = call(function, timestamp.type(), Literals.text(unit), timestamp);
    Expression time = given.time(0);
    if (Instants.shiftsBetween(time.type(), rounded.type())
        && UNITS.indexOf(unit) < UNITS.indexOf("DAY")) {
      // Clocks show some hours twice, so the way back goes by how far the time has moved.
      Expression moved =
          call(TIMESTAMP_DIFF, Type.BIGINT, Literals.text("MICROSECOND"), timestamp, rounded);
      return call(ScalarFunction.ADD_MICROS, time.type(), time, moved);
    }
    return Conversions.convert(rounded, time.type(), given.call());
  }

  private static Expression extract(Arguments given) {
    String field = unit(given, 0, FIELDS);
    if (field.equals("NANOSECOND")) {
      Expression micros = extract("MICROSECOND", given.timestamp(1));
      return call(ScalarFunction.MULTIPLY, Type.BIGINT, micros, Literals.bigint(1_000));
    }
    boolean isAbsolute = field.equals("EPOCH") && given.time(1).type().isInstant();
    return extract(field, isAbsolute ? given.time(1) : given.timestamp(1));
  }

  /**
   * Months are those of the calendar. Other units measure the time that passes between instants.
   */
  private static Expression difference(Arguments given) {
    String unit = unit(given, 0, UNITS);
    boolean isAbsolute =
        UNITS.indexOf(unit) < UNITS.indexOf("MONTH")
            && (given.time(1).type().isInstant() || given.time(2).type().isInstant());
    IntFunction<Expression> end =
        index ->
            isAbsolute
                ? given.as(index, Type.instant(given.time(index).type().precision()))
                : given.timestamp(index);
    return call(TIMESTAMP_DIFF, Type.BIGINT, Literals.text(unit), end.apply(1), end.apply(2));
  }

  private static String unit(Arguments given, int index, List<String> allowed) {
    String unit =
        given.get(index) instanceof Expression.Literal literal
            ? String.valueOf(literal.value()).toUpperCase(Locale.ROOT).replaceFirst("^SQL_TSI_", "")
            : "";
    if (!allowed.contains(unit)) {
      throw given.refuse(index, "one of " + String.join(", ", allowed) + " here, not " + unit);
    }
    return unit;
  }

  private static Expression extract(String field, Expression timestamp) {
    return call(EXTRACT, Type.BIGINT, Literals.text(field), timestamp);
  }

  private static Expression makeTimestamp(Arguments given) {
    int seconds = given.count() - 1;
    return new Expression.Call(
        MAKE_TIMESTAMP,
        given.all(index -> index == seconds ? given.real(index) : given.integer(index)),
        Type.timestamp(
            given.number(seconds).type().isInteger() ? 0 : Type.MAX_TIMESTAMP_PRECISION));
  }

  /** To microseconds, unless the pattern has no room for more than milliseconds. */
  private static Expression toTimestamp(Arguments given) {
    if (NumberTypes.isNumber(given.get(0).type())) {
      throw given
          .refuse(0, "a STRING here")
          .advise("TO_TIMESTAMP_LTZ(number, 0) reads seconds since 1970");
    }
    boolean isCoarse =
        given.count() == 2
            && given.get(1) instanceof Expression.Literal pattern
            && !String.valueOf(pattern.value()).matches(".*(SSSS|n|N).*");
    return parse(
        TO_TIMESTAMP,
        Type.timestamp(isCoarse ? MILLISECOND_DIGITS : Type.MAX_TIMESTAMP_PRECISION),
        given);
  }

  private static Expression parse(ScalarFunction function, Type type, Arguments given) {
    return given.count() == 1
        ? call(function, type, given.text(0))
        : call(
            function,
            type,
            given.text(0),
            given.tried(1, pattern -> call(function, type, Literals.text(""), pattern)));
  }

  private static Expression zone(Arguments given, int index) {
    return given.tried(index, zone -> call(CHANGE_ZONE, EPOCH.type(), EPOCH, zone, Instants.UTC));
  }

  private static Expression convertZone(Arguments given) {
    Expression time = call(TO_TIMESTAMP, EPOCH.type(), given.text(0));
    return call(
        DATE_FORMAT,
        Type.STRING,
        call(CHANGE_ZONE, time.type(), time, zone(given, 1), zone(given, 2)),
        DEFAULT_PATTERN);
  }

  private static Expression formatPattern(Arguments given) {
    return given.tried(1, pattern -> call(DATE_FORMAT, Type.STRING, EPOCH, pattern));
  }

  private static Expression readInstant(Arguments given) {
    Type type = Type.instant(toTimestamp(given).type().precision());
    return Instants.relabel(parse(TO_TIMESTAMP, Instants.inZone(type), given), type);
  }

  private static Expression toInstant(Arguments given) {
    if (given.count() == 3) {
      Expression local = toTimestamp(given.pair(0, 1));
      return call(
          CHANGE_ZONE, Type.instant(local.type().precision()), local, zone(given, 2), Instants.UTC);
    }
    if (given.get(0).type().equals(Type.STRING) && !given.get(0).equals(Conversions.NULL)) {
      return readInstant(given);
    }
    Expression digits = given.count() == 1 ? Literals.integer(MILLISECOND_DIGITS) : given.get(1);
    if (digits instanceof Expression.Literal literal
        && literal.value() instanceof Long count
        && List.of(0L, 3L, 6L).contains(count)) {
      return fromEpoch(given, count.intValue());
    }
    throw given.refuse(1, "0 for seconds, 3 for milliseconds or 6 for microseconds here");
  }

  private static Expression fromEpoch(Arguments given, int digits) {
    Expression count =
        given.number(0).type().isInteger() ? given.as(0, Type.BIGINT) : given.real(0);
    return call(
        FROM_EPOCH,
        Type.instant(Math.max(digits, MILLISECOND_DIGITS)),
        count,
        Literals.integer(digits));
  }

  private static Expression fromUnixTime(Arguments given) {
    Expression pattern = given.count() == 1 ? DEFAULT_PATTERN : formatPattern(given);
    return call(DATE_FORMAT, Type.STRING, fromEpoch(given, 0), pattern, Instants.zone());
  }

  private static Expression format(Arguments given) {
    if (given.get(0).type().isInstant()) {
      return call(DATE_FORMAT, Type.STRING, given.get(0), formatPattern(given), Instants.zone());
    }
    Expression time =
        given.get(0).type().equals(Type.STRING)
            ? given.as(0, Type.timestamp(Type.MAX_TIMESTAMP_PRECISION))
            : given.timestamp(0);
    return call(DATE_FORMAT, Type.STRING, time, formatPattern(given));
  }
}
