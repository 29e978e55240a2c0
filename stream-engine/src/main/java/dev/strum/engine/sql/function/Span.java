package dev.strum.engine.sql.function;

import com.google.common.math.LongMath;
import dev.strum.columns.Type;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.ScalarFunction;
import dev.strum.engine.sql.syntax.Limits;
import dev.strum.engine.sql.syntax.Refusal;
import dev.strum.engine.sql.value.Arguments;
import dev.strum.engine.sql.value.Conversions;
import dev.strum.engine.sql.value.Literals;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.calcite.sql.SqlNode;

/**
 * The value of an INTERVAL. No column can hold one, so it lives only until it meets a time.
 *
 * @param amount a BIGINT of months or of microseconds; a literal if it reads no column
 * @param grain a number that the amount is known to be a multiple of, which decides how many digits
 *     a time needs once it has been moved
 */
public record Span(Expression amount, boolean isMonths, long grain) {
  private static final long MICROS_PER_DAY = TimeUnit.DAYS.toMicros(1);

  /** Ten thousand years: longer than any two times are apart, and short enough to add safely. */
  public static final long MAX_MICROS = 3_652_425 * MICROS_PER_DAY;

  public static boolean isInRange(long micros) {
    return -MAX_MICROS <= micros && micros <= MAX_MICROS;
  }

  /** One of a unit from MICROSECOND to YEAR. */
  public static Span of(String unit) {
    long length =
        switch (unit) {
          case "YEAR" -> 12;
          case "QUARTER" -> 3;
          case "MONTH" -> 1;
          case "WEEK" -> 7 * MICROS_PER_DAY;
          default -> TimeUnit.valueOf(unit + "S").toMicros(1);
        };
    return new Span(
        Literals.bigint(length), List.of("YEAR", "QUARTER", "MONTH").contains(unit), length);
  }

  public Span times(Expression factor, SqlNode node) {
    return scaled(ScalarFunction.MULTIPLY, factor, node);
  }

  /** This span multiplied or divided by a number, and rounded to a whole amount. */
  public Span scaled(ScalarFunction operator, Expression number, SqlNode node) {
    Expression result =
        NumberFunctions.arithmetic(
            operator,
            new Arguments("an INTERVAL", node, List.of(node, node), List.of(amount, number)));
    if (!result.type().isInteger()) {
      result = Expression.call(ScalarFunction.ROUND, result.type(), result, Literals.integer(0));
    }
    boolean keepsGrain = operator == ScalarFunction.MULTIPLY && number.type().isInteger();
    return with(Conversions.convert(result, Type.BIGINT, node), keepsGrain ? grain : 1, node);
  }

  public Span negated(SqlNode node) {
    return times(Literals.integer(-1), node);
  }

  public Span plus(Span other, SqlNode node) {
    checkSameUnits(other, node);
    return with(
        Expression.call(ScalarFunction.ADD, Type.BIGINT, amount, other.amount),
        LongMath.gcd(grain, other.grain),
        node);
  }

  public void checkSameUnits(Span other, SqlNode node) {
    if (isMonths != other.isMonths) {
      throw Refusal.invalid(
          node, "an INTERVAL of months or years does not mix with one of days or less");
    }
  }

  /** A TIMESTAMP or a DATE, moved by this span. A DATE moved by whole days stays a DATE. */
  public Expression addTo(Expression time, SqlNode node) {
    if (time.type().kind() == Type.Kind.TIME) { // It goes round the clock.
      Expression moved =
          addTo(Conversions.convert(time, Type.timestamp(time.type().precision()), node), node);
      return Conversions.convert(moved, Type.timeOfDay(moved.type().precision()), node);
    }
    if (isMonths) {
      Expression local = Conversions.convert(time, time.type().shownIn(""), node);
      return Conversions.convert(
          Expression.call(ScalarFunction.ADD_MONTHS, local.type(), local, amount),
          time.type(),
          node);
    }
    int digits = grain % 1_000_000 == 0 ? 0 : grain % 1_000 == 0 ? 3 : Type.MAX_TIMESTAMP_PRECISION;
    Expression timestamp =
        time.type().equals(Type.DATE) ? Conversions.convert(time, Type.timestamp(0), node) : time;
    Expression moved =
        Expression.call(
            ScalarFunction.ADD_MICROS,
            Type.timestamp(Math.max(time.type().precision(), digits)).shownIn(time.type().zone()),
            timestamp,
            amount);
    return time.type().equals(Type.DATE) && grain % MICROS_PER_DAY == 0
        ? Conversions.convert(moved, Type.DATE, node)
        : moved;
  }

  /** A span in the same units as this one. */
  Span with(Expression newAmount, long newGrain, SqlNode node) {
    Expression folded = Literals.fold(newAmount, node);
    if (folded instanceof Expression.Literal literal
        && literal.value() instanceof Long value
        && !isInRange(value)) {
      throw tooLong(node);
    }
    return new Span(folded, isMonths, newGrain);
  }

  public static Refusal tooLong(SqlNode node) {
    return Limits.exceeded(node.getParserPosition(), "an INTERVAL may be 10,000 years at most");
  }
}
