package dev.strum.engine.sql.value;

import static dev.strum.columns.expression.Expression.call;

import dev.strum.columns.Type;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.ScalarFunction;
import dev.strum.engine.plan.Table;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;

/**
 * Where a TIMESTAMP_LTZ meets the session's time zone. That zone is written into the expressions
 * that need it, so a plan means the same on any node and in any later session. In types it stands
 * only where text is read, and in what a SELECT finally gives.
 */
public final class Instants {
  /** The type of what the clock says. */
  public static final Type CLOCK = Table.HIDDEN.field(0).type();

  public static final Expression UTC = Literals.text("UTC");

  private Instants() {}

  public static Expression zone() {
    return Literals.text(Context.current().zone().getId());
  }

  /** When the statement began. */
  public static Expression statementStart() {
    return new Expression.Literal(
        LocalDateTime.ofInstant(
            Context.current().now().truncatedTo(ChronoUnit.MILLIS), ZoneOffset.UTC),
        CLOCK);
  }

  /** Whether a value of one type changes when it becomes one of the other. */
  public static boolean shiftsBetween(Type from, Type to) {
    return from.isInstant() != to.isInstant() && !Context.current().isUtc();
  }

  /** A CAST or a TRY_CAST between any two types that allow one. */
  static Expression cast(ScalarFunction cast, Expression value, Type to) {
    if (!shiftsBetween(value.type(), to)) {
      return plainCast(cast, value, to);
    }
    if (value.type().isInstant()) {
      return plainCast(cast, reading(value), to);
    }
    return value.type().equals(Type.STRING)
        ? call(cast, to, call(cast, inZone(to), value))
        : call(ScalarFunction.CHANGE_ZONE, to, plainCast(cast, value, to.shownIn("")), zone(), UTC);
  }

  /** An instant's type that reads and shows text in the session's zone. */
  public static Type inZone(Type instant) {
    Context context = Context.current();
    return context.isUtc() ? instant : instant.shownIn(context.zone().getId());
  }

  /** The same count of microseconds under another type. */
  public static Expression relabel(Expression time, Type to) {
    return plainCast(ScalarFunction.CAST, time, to);
  }

  /** What the clocks of the session's zone show at an instant. */
  public static Expression reading(Expression instant) {
    return call(ScalarFunction.CHANGE_ZONE, instant.type().shownIn(""), instant, UTC, zone());
  }

  private static Expression plainCast(ScalarFunction cast, Expression value, Type to) {
    return value.type().equals(to) ? value : call(cast, to, value);
  }
}
