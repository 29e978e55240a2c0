package dev.strum.engine.sql.expression;

import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.ScalarFunction;
import dev.strum.engine.sql.function.Logic;
import dev.strum.engine.sql.syntax.Refusal;
import dev.strum.engine.sql.value.Arguments;
import java.util.List;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;

/** One side of OVERLAPS, which includes both its ends. */
record Period(Expression start, Expression end) {
  /** Binds {@code (a, b) OVERLAPS (c, d)}. */
  static Expression overlaps(SqlCall call, ExpressionBinder binder) {
    Period one = bind(call.operand(0), binder);
    Period other = bind(call.operand(1), binder);
    return Logic.and(
        List.of(inOrder(one.start, other.end, call), inOrder(other.start, one.end, call)));
  }

  /** Takes two times in either order, or a time and an INTERVAL. */
  private static Period bind(SqlNode node, ExpressionBinder binder) {
    if (!(node instanceof SqlCall pair)
        || pair.getKind() != SqlKind.ROW
        || pair.operandCount() != 2) {
      throw Refusal.invalid(node, "each side of OVERLAPS is (start, end) or (start, INTERVAL)");
    }
    Expression first = time(pair.operand(0), binder);
    SqlNode last = pair.operand(1);
    Expression second =
        SpanBinder.isSpan(last)
            ? new SpanBinder(binder).bind(last).addTo(first, pair)
            : time(last, binder);
    List<Expression> ends =
        new Arguments("OVERLAPS", pair, pair.getOperandList(), List.of(first, second)).alike();
    List<Expression> forward = List.of(inOrder(first, second, pair));
    return new Period(
        Logic.choice(forward, ends), Logic.choice(forward, List.of(ends.get(1), ends.get(0))));
  }

  private static Expression time(SqlNode node, ExpressionBinder binder) {
    return new Arguments("OVERLAPS", node, List.of(node), List.of(binder.bind(node))).time(0);
  }

  private static Expression inOrder(Expression earlier, Expression later, SqlCall place) {
    return Logic.compare(
        ScalarFunction.LESS_OR_EQUAL,
        new Arguments("OVERLAPS", place, place.getOperandList(), List.of(earlier, later)));
  }
}
