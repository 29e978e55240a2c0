package dev.strum.engine.sql.query;

import dev.strum.columns.Schema.Field;
import dev.strum.columns.Type;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.ScalarFunction;
import dev.strum.engine.plan.AggregateCall;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.sql.aggregate.Grouping;
import dev.strum.engine.sql.function.Functions;
import dev.strum.engine.sql.function.Logic;
import dev.strum.engine.sql.relation.Relation;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlSetOperator;

/**
 * Binds UNION, INTERSECT and EXCEPT. All but UNION ALL group the rows of both sides by all their
 * columns, so NULL equals NULL, and rows that keep a column of their window come when it closes.
 */
final class SetOperations {
  private static final Expression ZERO = new Expression.Literal(0L, Type.BIGINT);
  private static final Expression ONE = new Expression.Literal(1L, Type.BIGINT);

  private SetOperations() {}

  static Relation rows(SqlCall operation, QueryBinder queries) {
    boolean keepsRepeats = ((SqlSetOperator) operation.getOperator()).isAll();
    List<Relation> inputs = inputs(operation, queries);
    if (operation.getKind() == SqlKind.UNION) {
      Relation all = Relation.union(inputs);
      return keepsRepeats ? all : Grouping.distinct(all, all.width(), List.of());
    }
    Relation first = inputs.get(0);
    return compare(operation, inputs, keepsRepeats).project(first.references(), first.names());
  }

  /** The operands in their common types. A chain of unions may be too long to recurse on. */
  private static List<Relation> inputs(SqlCall operation, QueryBinder queries) {
    Deque<SqlNode> chain = new ArrayDeque<>();
    SqlNode first = operation;
    do {
      chain.push(((SqlCall) first).operand(1));
      first = ((SqlCall) first).operand(0);
    } while (first.getKind() == SqlKind.UNION
        && ((SqlCall) first).getOperator().equals(operation.getOperator()));
    chain.push(first);
    List<SqlNode> nodes = List.copyOf(chain);
    List<Relation> inputs = nodes.stream().map(query -> queries.bind(query).rows()).toList();
    List<List<Expression>> columns =
        QueryBinder.alike(
            inputs.stream().map(Relation::columns).toList(), nodes, Functions.name(operation));
    return IntStream.range(0, inputs.size())
        .mapToObj(i -> inputs.get(i).project(columns.get(i), inputs.get(0).names()))
        .toList();
  }

  /** Each row of two sides as often as the operation keeps it, followed by further columns. */
  private static Relation compare(SqlCall operation, List<Relation> sides, boolean keepsRepeats) {
    int width = sides.get(0).width();
    Relation both =
        Relation.union(
            List.of(
                sides.get(0).plus(ONE, "first").plus(ZERO, "second"),
                sides.get(1).plus(ZERO, "first").plus(ONE, "second")));
    Relation groups =
        Grouping.distinct(both, width, List.of(sum(both, width), sum(both, width + 1)));
    Expression first = groups.plan().column(width);
    Expression second = groups.plan().column(width + 1);
    boolean intersects = operation.getKind() == SqlKind.INTERSECT;
    Expression copies =
        Expression.call(
            intersects ? ScalarFunction.LEAST : ScalarFunction.SUBTRACT,
            Type.BIGINT,
            first,
            second);
    if (keepsRepeats) {
      Relation counted = groups.plus(copies, "copies");
      return new Relation(
          new Plan.Repeat(counted.plan(), groups.width()), counted.roles(), counted.waits());
    }
    return groups.filter(
        List.of(
            intersects
                ? Expression.call(ScalarFunction.GREATER, Type.BOOLEAN, copies, ZERO)
                : Logic.equal(second, ZERO)));
  }

  private static AggregateCall sum(Relation rows, int column) {
    return new AggregateCall(
        AggregateCall.Function.SUM,
        OptionalInt.of(column),
        false,
        new Field("SUM(" + rows.names().get(column) + ")", Type.BIGINT));
  }
}
