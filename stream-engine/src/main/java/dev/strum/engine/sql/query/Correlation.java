package dev.strum.engine.sql.query;

import com.google.common.collect.Iterables;
import com.google.common.graph.Traverser;
import dev.strum.columns.Type;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.ScalarFunction;
import dev.strum.engine.plan.JoinKind;
import dev.strum.engine.sql.aggregate.Grouping;
import dev.strum.engine.sql.expression.Scope;
import dev.strum.engine.sql.function.Logic;
import dev.strum.engine.sql.join.JoinPlanner;
import dev.strum.engine.sql.join.JoinTree;
import dev.strum.engine.sql.relation.Numbering;
import dev.strum.engine.sql.relation.Query;
import dev.strum.engine.sql.relation.Relation;
import dev.strum.engine.sql.relation.TimeRole;
import dev.strum.engine.sql.syntax.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.jspecify.annotations.Nullable;

/**
 * How one subquery depends on the query around it. The outer values that it names are its
 * <i>parameters</i>, and it is run once for all their distinct combinations: those are joined to
 * its FROM, become keys of whatever groups or ranks its rows, and end each row that it gives. The
 * outer query then joins on them (Neumann and Kemper, "Unnesting Arbitrary Queries", 2015).
 */
final class Correlation {
  private final Scope outer;
  private final Supplier<Relation> outerRows;
  private final BiFunction<Expression, SqlNode, Expression> overOuterRows;

  /** Over the outer rows. */
  private final List<Expression> parameters = new ArrayList<>();

  /** The same, over the subquery's FROM. */
  private List<Expression> keys = List.of();

  private @Nullable Relation combinations;

  /** Takes the way to rewrite a value of the outer scope so that it is over the outer rows. */
  Correlation(
      Scope outer,
      Supplier<Relation> outerRows,
      BiFunction<Expression, SqlNode, Expression> overOuterRows) {
    this.outer = outer;
    this.outerRows = outerRows;
    this.overOuterRows = overOuterRows;
  }

  /** For a query with nothing around it. */
  static Correlation none() {
    return new Correlation(new Scope(List.of()), Relation::oneRow, (value, node) -> value);
  }

  /** The subquery's FROM, with the parameters that the given clauses name. Call it once. */
  FromBinder.From joinedTo(FromBinder.From inner, FromBinder binder, SqlNodeList clauses) {
    if (outer.columns().isEmpty()) {
      return inner;
    }
    int first = binder.columnCount();
    Scope scope = inner.scope();
    for (SqlIdentifier written : namesIn(clauses)) {
      SqlIdentifier name = columnOf(written, scope.plus(outer));
      if (scope.matches(name).isEmpty() && outer.matches(name).size() == 1) {
        Expression value = overOuterRows.apply(outer.resolve(name), name);
        int number = first + Numbering.indexAdding(value, parameters);
        scope = scope.plusHidden(name, new Expression.Reference(number, value.type()));
      }
    }
    if (parameters.isEmpty()) {
      return inner;
    }
    Relation rows = outerRows.get();
    combinations = Grouping.distinct(rows.project(parameters), parameters.size(), List.of());
    FromBinder.From leaf = binder.leaf(Query.of(combinations), "");
    keys = leaf.scope().columns().stream().map(Scope.Column::value).toList();
    return new FromBinder.From(
        new JoinTree.Join(
            inner.tree(), leaf.tree(), JoinKind.INNER, List.of(), binder.site(clauses)),
        scope);
  }

  /** As {@link #joinedTo}, for a FROM that is one UNNEST, which may name the parameters too. */
  FromBinder.From unnested(Unnesting unnesting, FromBinder binder, SqlNodeList clauses) {
    FromBinder.From before = joinedTo(binder.bind(null), binder, clauses);
    FromBinder.From all = unnesting.after(before, false, binder);
    List<Scope.Column> columns = all.scope().columns();
    return new FromBinder.From(
        all.tree(),
        new Scope(columns.subList(before.scope().columns().size(), columns.size()))
            .inside(before.scope()));
  }

  /** Binds a subquery, and tells an outer name that is out of reach from one that is unknown. */
  <T> T explaining(SqlNode query, Supplier<T> bind) {
    try {
      return bind.get();
    } catch (Refusal refusal) {
      for (SqlIdentifier name : namesIn(query)) {
        if (refusal.isOfUnknownName()
            && refusal.isAt(name)
            && !outer.matches(columnOf(name, outer)).isEmpty()) {
          throw Refusal.unsupported(
                  name, "a column of the outer query in a subquery's FROM, ON or set operation")
              .advise("It may stand in the subquery's own WHERE");
        }
      }
      throw refusal;
    }
  }

  /** The parameters, as the subquery's clauses see them. */
  List<Expression> keys() {
    return keys;
  }

  /**
   * The conditions under which an outer row meets the subquery's rows.
   *
   * @param results a relation's columns that hold the parameters, as the join numbers them
   */
  List<Expression> conditions(List<Expression> results) {
    return equalities(parameters, results);
  }

  /**
   * Aggregates with no GROUP BY have a row even for parameters that meet no rows.
   *
   * @param groups the keys, and then the aggregates
   * @param ofNoRows the value of each aggregate for such parameters
   */
  Relation withEmptyGroups(Relation groups, List<Expression> ofNoRows, SqlNode node) {
    if (combinations == null) {
      return groups;
    }
    int count = keys.size();
    List<Expression> found = groups.referencesFrom(count);
    Relation all =
        JoinPlanner.join(
            combinations,
            groups,
            JoinKind.LEFT,
            equalities(combinations.references(), found.subList(0, count)),
            new JoinTree.Site(node));
    List<Expression> columns = combinations.references();
    int firstCall = groups.width() - ofNoRows.size();
    columns.addAll(found.subList(count, firstCall));
    for (Expression otherwise : ofNoRows) {
      Expression result = found.get(columns.size());
      columns.add(Expression.call(ScalarFunction.COALESCE, result.type(), result, otherwise));
    }
    return all.project(columns, groups.names());
  }

  /** A time is never NULL, and must stay a plain equality to bound the join. */
  private List<Expression> equalities(List<Expression> left, List<Expression> right) {
    List<Expression> conditions = new ArrayList<>();
    for (int i = 0; combinations != null && i < left.size(); i++) {
      conditions.add(
          combinations.roles().get(i) instanceof TimeRole.OfWindow
              ? Logic.equal(left.get(i), right.get(i))
              : Logic.not(
                  Expression.call(
                      ScalarFunction.IS_DISTINCT_FROM, Type.BOOLEAN, left.get(i), right.get(i))));
    }
    return conditions;
  }

  /** A name without the fields of a ROW that it may end in. */
  private static SqlIdentifier columnOf(SqlIdentifier name, Scope scope) {
    for (int length = name.names.size() - 1;
        length > 0 && scope.matches(name).isEmpty();
        length--) {
      SqlIdentifier start = name.getComponent(0, length);
      if (scope.matches(start).stream().anyMatch(column -> column.value().type().isNested())) {
        return start;
      }
    }
    return name;
  }

  private static Iterable<SqlIdentifier> namesIn(SqlNode node) {
    return Iterables.filter(
        Traverser.forTree(Correlation::parts).depthFirstPreOrder(node), SqlIdentifier.class);
  }

  private static Iterable<SqlNode> parts(SqlNode node) {
    if (node instanceof SqlCall call) {
      return call.getKind() == SqlKind.AS
          ? List.of(call.<SqlNode>operand(0))
          : Iterables.filter(call.getOperandList(), SqlNode.class);
    }
    return node instanceof SqlNodeList list ? Iterables.filter(list, SqlNode.class) : List.of();
  }
}
