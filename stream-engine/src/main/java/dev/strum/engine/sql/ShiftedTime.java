package dev.strum.engine.sql;

import com.google.common.math.LongMath;
import dev.strum.columns.Type;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.ScalarFunction;
import java.util.Optional;

/** An expression that amounts to a TIMESTAMP column plus a fixed span. */
record ShiftedTime(int column, long shiftMicros) {
  static Optional<ShiftedTime> of(Expression expression) {
    if (expression.type().kind() != Type.Kind.TIMESTAMP) {
      return Optional.empty();
    }
    if (expression instanceof Expression.Reference reference) {
      return Optional.of(new ShiftedTime(reference.index(), 0));
    }
    if (expression instanceof Expression.Call call) {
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
                    new ShiftedTime(inner.column, LongMath.saturatedAdd(inner.shiftMicros, micros)))
            .filter(shifted -> Span.isInRange(shifted.shiftMicros));
      }
    }
    return Optional.empty();
  }

  /** The TIMESTAMP column that an expression gives unchanged, if it does. */
  static Optional<Integer> columnOf(Expression expression) {
    return of(expression).filter(time -> time.shiftMicros == 0).map(ShiftedTime::column);
  }
}
