package dev.strum.engine.sql.query;

import static dev.strum.columns.expression.Expression.call;

import dev.strum.columns.Schema.Field;
import dev.strum.columns.Type;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.ScalarFunction;
import dev.strum.engine.plan.AggregateCall;
import dev.strum.engine.plan.JoinKind;
import dev.strum.engine.sql.aggregate.Grouping;
import dev.strum.engine.sql.expression.Calls;
import dev.strum.engine.sql.expression.ExpressionBinder;
import dev.strum.engine.sql.expression.Scope;
import dev.strum.engine.sql.expression.SubqueryNames;
import dev.strum.engine.sql.function.Functions;
import dev.strum.engine.sql.function.Logic;
import dev.strum.engine.sql.join.JoinPlanner;
import dev.strum.engine.sql.relation.Relation;
import dev.strum.engine.sql.syntax.Limits;
import dev.strum.engine.sql.syntax.Refusal;
import dev.strum.engine.sql.value.Arguments;
import dev.strum.engine.sql.value.Literals;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.fun.SqlQuantifyOperator;
import org.jspecify.annotations.Nullable;

/**
 * Joins to some rows the subqueries that stand as values in their expressions: {@code (SELECT
 * ...)}, EXISTS, IN, ANY and ALL. Each is summed up to one row for each set of its {@link
 * Correlation parameters}, and becomes a hidden column that is named for its place in the text.
 */
final class Subqueries {
  private static final Map<SqlKind, ScalarFunction> COMPARISONS =
      Map.of(
          SqlKind.EQUALS, ScalarFunction.EQUAL,
          SqlKind.NOT_EQUALS, ScalarFunction.NOT_EQUAL,
          SqlKind.LESS_THAN, ScalarFunction.LESS,
          SqlKind.LESS_THAN_OR_EQUAL, ScalarFunction.LESS_OR_EQUAL,
          SqlKind.GREATER_THAN, ScalarFunction.GREATER,
          SqlKind.GREATER_THAN_OR_EQUAL, ScalarFunction.GREATER_OR_EQUAL);

  private final QueryBinder queries;
  private final Relation input;
  private final ExpressionBinder.@Nullable Groups groups;
  private final BiFunction<Expression, SqlNode, Expression> overInput;
  private Relation rows;
  private Scope scope;
  private int width;

  /** For the rows of a FROM clause. */
  Subqueries(QueryBinder queries, Relation input, Scope scope) {
    this(queries, input, scope, input.width(), null, (value, node) -> value);
  }

  /**
   * For any rows.
   *
   * @param width the number that expressions are to know the first subquery by
   * @param overInput rewrites an expression so that it is over the input and the subqueries
   */
  Subqueries(
      QueryBinder queries,
      Relation input,
      Scope scope,
      int width,
      ExpressionBinder.@Nullable Groups groups,
      BiFunction<Expression, SqlNode, Expression> overInput) {
    this.queries = queries;
    this.input = input;
    this.scope = scope;
    this.width = width;
    this.groups = groups;
    this.overInput = overInput;
    rows = input;
  }

  /** The input's columns, and then one for each subquery. */
  Relation rows() {
    return rows;
  }

  Scope scope() {
    return scope;
  }

  /** How many columns expressions may refer to. */
  int width() {
    return width;
  }

  /** Adds the subqueries of a clause that the scope does not know yet. */
  Subqueries addAll(SqlNode clause) {
    for (SqlCall subquery : Calls.outermost(clause, SubqueryNames::isOne)) {
      SqlIdentifier name = SubqueryNames.nameOf(subquery);
      if (scope.matches(name).isEmpty()) {
        add(subquery, name);
      }
    }
    return this;
  }

  private void add(SqlCall subquery, SqlIdentifier name) {
    boolean isCompared = subquery.getKind() != SqlKind.EXISTS && !subquery.isA(SqlKind.QUERY);
    if (isCompared) {
      addAll(subquery.operand(0));
    }
    List<Expression> before = rows.references();
    List<String> names = new ArrayList<>(rows.names());
    Bound bound =
        bind(subquery.isA(SqlKind.QUERY) ? subquery : subquery.operand(isCompared ? 1 : 0));
    Expression value;
    if (isCompared) {
      value = comparison(subquery, bound);
    } else {
      value = subquery.getKind() == SqlKind.EXISTS ? isSome(count(bound)) : scalar(bound);
    }
    before.add(value);
    names.add("subquery");
    rows = rows.project(before, names);
    Limits.check(rows.plan(), subquery);
    scope = scope.plusHidden(name, new Expression.Reference(width++, value.type()));
  }

  /** A subquery's rows: what it selects, and then its parameters. */
  private record Bound(Relation rows, Correlation correlation, SqlNode node) {
    int selected() {
      return rows.width() - correlation.keys().size();
    }

    List<Expression> parameters() {
      return rows.references().subList(selected(), rows.width());
    }

    Expression only() {
      if (selected() != 1) {
        throw Refusal.invalid(node, "this subquery must give one column, and gives " + selected());
      }
      return rows.plan().column(0);
    }
  }

  private Bound bind(SqlNode query) {
    Correlation correlation = new Correlation(scope, () -> input, overInput);
    return new Bound(queries.bindInside(query, correlation).rows(), correlation, query);
  }

  private Expression count(Bound subquery) {
    return summary(subquery, Literals.TRUE, List.of()).get(0);
  }

  private Expression scalar(Bound subquery) {
    Expression value = subquery.only();
    if (SelectBinder.givesOneRowAtMost(subquery.node)) {
      return join(subquery, subquery.rows, 1, found -> List.of()).get(0);
    }
    List<Expression> found = summary(subquery, value, List.of(AggregateCall.Function.MIN));
    return call(ScalarFunction.SINGLE_VALUE, value.type(), found.get(1), found.get(0));
  }

  /** ALL holds if the opposite comparison holds for none. */
  private Expression comparison(SqlCall test, Bound subquery) {
    SqlKind kind =
        test.getOperator() instanceof SqlQuantifyOperator quantified
            ? quantified.comparisonKind
            : test.getKind() == SqlKind.IN ? SqlKind.EQUALS : SqlKind.NOT_EQUALS;
    if (test.operand(0).getKind() == SqlKind.ROW) {
      throw Refusal.unsupported(test, "comparing several values with a subquery in this place")
          .advise("IN takes them among the conditions that WHERE joins with AND");
    }
    Expression sought =
        overInput.apply(new ExpressionBinder(scope::resolve, groups).bind(test.operand(0)), test);
    List<Expression> pair =
        new Arguments(
                Functions.name(test), test, test.getOperandList(), List.of(sought, subquery.only()))
            .comparable();
    return test.getKind() == SqlKind.IN || test.getKind() == SqlKind.SOME
        ? any(pair.get(0), kind, pair.get(1), subquery)
        : Logic.not(any(pair.get(0), kind.negateNullSafe(), pair.get(1), subquery));
  }

  /** Whether a comparison holds for some row: unknown if it holds for none, but meets a NULL. */
  private Expression any(Expression sought, SqlKind kind, Expression value, Bound subquery) {
    List<Expression> found =
        summary(
            subquery,
            value,
            List.of(
                AggregateCall.Function.COUNT,
                AggregateCall.Function.MIN,
                AggregateCall.Function.MAX));
    ScalarFunction comparison = Objects.requireNonNull(COMPARISONS.get(kind));
    Expression holds =
        kind == SqlKind.EQUALS
            ? contains(subquery, value, sought)
            : Logic.or(
                found.subList(2, 4).stream()
                    .map(extreme -> call(comparison, Type.BOOLEAN, sought, extreme))
                    .toList());
    Expression meetsNull =
        Logic.or(
            List.of(
                call(ScalarFunction.IS_NULL, Type.BOOLEAN, sought),
                call(ScalarFunction.LESS, Type.BOOLEAN, found.get(1), found.get(0))));
    return Logic.choice(
        List.of(holds, Logic.and(List.of(isSome(found.get(0)), meetsNull))),
        List.of(Literals.TRUE, new Expression.Literal(null, Type.BOOLEAN), Literals.FALSE));
  }

  private Expression contains(Bound subquery, Expression value, Expression sought) {
    List<Expression> columns = new ArrayList<>(subquery.parameters());
    columns.add(0, value);
    Relation distinct =
        Grouping.distinct(subquery.rows.project(columns), columns.size(), List.of());
    Expression match =
        join(subquery, distinct, 1, found -> List.of(Logic.equal(sought, found.get(0)))).get(0);
    return Logic.not(call(ScalarFunction.IS_NULL, Type.BOOLEAN, match));
  }

  /** The count of a subquery's rows, which is NULL or 0 for none, and aggregates of a value. */
  private List<Expression> summary(
      Bound subquery, Expression value, List<AggregateCall.Function> functions) {
    List<Expression> columns = new ArrayList<>(subquery.parameters());
    int keys = columns.size();
    columns.add(value);
    List<AggregateCall> calls = new ArrayList<>();
    calls.add(
        new AggregateCall(
            AggregateCall.Function.COUNT,
            OptionalInt.empty(),
            false,
            new Field("COUNT(*)", Type.BIGINT)));
    for (AggregateCall.Function function : functions) {
      Type type = function == AggregateCall.Function.COUNT ? Type.BIGINT : value.type();
      calls.add(
          new AggregateCall(
              function, OptionalInt.of(keys), false, new Field(function.name(), type)));
    }
    Relation summary = Grouping.distinct(subquery.rows.project(columns), keys, calls);
    List<Expression> keysLast = summary.references();
    Collections.rotate(keysLast, -keys);
    return join(subquery, summary.project(keysLast), calls.size(), found -> List.of());
  }

  /**
   * Gives each row the one row that it meets of a relation, which ends with the parameters.
   *
   * @param values how many columns come before those
   * @param conditions gives further conditions on these columns
   * @return these columns, over the new rows
   */
  private List<Expression> join(
      Bound subquery, Relation right, int values, UnaryOperator<List<Expression>> conditions) {
    List<Expression> found = right.referencesFrom(rows.width());
    List<Expression> all =
        new ArrayList<>(subquery.correlation.conditions(found.subList(values, found.size())));
    all.addAll(conditions.apply(found));
    rows = JoinPlanner.join(rows, right, JoinKind.LEFT, all, queries.site(subquery.node));
    return found.subList(0, values);
  }

  private static Expression isSome(Expression count) {
    return call(
        ScalarFunction.IS_TRUE,
        Type.BOOLEAN,
        call(ScalarFunction.GREATER, Type.BOOLEAN, count, Literals.bigint(0)));
  }
}
