package dev.strum.engine.sql.relation;

import com.google.common.math.LongMath;
import dev.strum.columns.Type;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.ScalarFunction;
import dev.strum.engine.sql.function.Span;
import dev.strum.engine.sql.value.Literals;
import java.util.Optional;

/**
 * An expression that amounts to a TIMESTAMP plus a fixed span.
 *
 * @param time a column, a COALESCE or the clock
 */
public record ShiftedTime(Expression time, long shiftMicros) {
  public static Optional<ShiftedTime> of(Expression expression) {
    if (expression.type().kind() != Type.Kind.TIMESTAMP
        || expression instanceof Expression.Literal) {
      return Optional.empty();
    }
    if (!(expression instanceof Expression.Call call)
        || call.arguments().isEmpty()
        || call.function() == ScalarFunction.COALESCE) {
      return Optional.of(new ShiftedTime(expression, 0));
    }
    Expression time = call.arguments().get(0);
    if (call.function() == ScalarFunction.CAST
        && call.type().precision() >= time.type().precision()) {
      return of(time);
    }
    if (call.function() == ScalarFunction.ADD_MICROS
        && call.arguments().get(1) instanceof Expression.Literal span
        && span.value() instanceof Long micros) {
      return of(time)
          .map(
              inner ->
                  new ShiftedTime(inner.time, LongMath.saturatedAdd(inner.shiftMicros, micros)))
          .filter(shifted -> Span.isInRange(shifted.shiftMicros));
    }
    return Optional.empty();
  }

  public Expression expression() {
    return shiftMicros == 0
        ? time
        : Expression.call(
            ScalarFunction.ADD_MICROS, time.type(), time, Literals.bigint(shiftMicros));
  }

  /** The column that is shifted, if it is one. */
  public Optional<Integer> column() {
    return time instanceof Expression.Reference column
        ? Optional.of(column.index())
        : Optional.empty();
  }
}
