package dev.strum.engine.sql.aggregate;

import static dev.strum.columns.expression.ScalarFunction.ADD;
import static dev.strum.columns.expression.ScalarFunction.CAST;
import static dev.strum.columns.expression.ScalarFunction.DIVIDE;
import static dev.strum.columns.expression.ScalarFunction.GREATEST;
import static dev.strum.columns.expression.ScalarFunction.MODULO;
import static dev.strum.columns.expression.ScalarFunction.SUBTRACT;

import dev.strum.columns.Schema.Field;
import dev.strum.columns.Type;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.ScalarFunction;
import dev.strum.engine.plan.AggregateCall;
import dev.strum.engine.plan.Frame;
import dev.strum.engine.plan.OverCall;
import dev.strum.engine.sql.value.Arguments;
import dev.strum.engine.sql.value.Literals;
import java.util.OptionalInt;
import java.util.function.Function;

/**
 * Binds NTILE, PERCENT_RANK and CUME_DIST, as arithmetic on a row's place and its partition's size.
 *
 * @param over adds a call to the window at hand, and gives its result
 */
record Shares(Function<OverCall, Expression> over) {
  private static final Expression ONE = Literals.bigint(1);

  Expression bind(Arguments given) {
    boolean isTile = given.function().equals("NTILE");
    given.checkCount(isTile ? 1 : 0, isTile ? 1 : 0);
    Expression size = count(Frame.ALL);
    if (isTile) {
      return tile(size, OverWindow.positiveCount(given.nodes().get(0), "the count of NTILE"));
    }
    return given.function().equals("CUME_DIST")
        ? ratio(count(new Frame(true, Frame.UNBOUNDED_PRECEDING, 0)), size)
        : ratio(
            rowsBefore(OverCall.Ranking.RANK),
            integer(GREATEST, integer(SUBTRACT, size, ONE), ONE));
  }

  /**
   * The first tiles have one row more than the others. To count as if all were long, or all short
   * but for those extra rows, is right for its own kind and too low for the other.
   */
  private Expression tile(Expression size, long tiles) {
    Expression before = rowsBefore(OverCall.Ranking.ROW_NUMBER);
    Expression shortSize = integer(DIVIDE, size, Literals.bigint(tiles));
    Expression extraRows = integer(MODULO, size, Literals.bigint(tiles));
    Expression ifLong = integer(DIVIDE, before, integer(ADD, shortSize, ONE));
    Expression ifShort =
        integer(DIVIDE, integer(SUBTRACT, before, extraRows), integer(GREATEST, shortSize, ONE));
    return integer(ADD, integer(GREATEST, ifLong, ifShort), ONE);
  }

  private Expression rowsBefore(OverCall.Ranking ranking) {
    return integer(SUBTRACT, over.apply(new OverCall.Place(ranking)), ONE);
  }

  private Expression count(Frame frame) {
    Field result = new Field("COUNT OVER", Type.BIGINT);
    return over.apply(
        new OverCall.Summary(
            new AggregateCall(AggregateCall.Function.COUNT, OptionalInt.empty(), false, result),
            frame));
  }

  private static Expression integer(ScalarFunction function, Expression left, Expression right) {
    return Expression.call(function, Type.BIGINT, left, right);
  }

  private static Expression ratio(Expression part, Expression whole) {
    return Expression.call(
        DIVIDE,
        Type.DOUBLE,
        Expression.call(CAST, Type.DOUBLE, part),
        Expression.call(CAST, Type.DOUBLE, whole));
  }
}
