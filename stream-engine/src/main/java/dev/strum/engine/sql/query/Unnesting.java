package dev.strum.engine.sql.query;

import dev.strum.columns.Schema;
import dev.strum.columns.Type;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.ScalarFunction;
import dev.strum.engine.plan.JoinKind;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.sql.expression.ExpressionBinder;
import dev.strum.engine.sql.expression.Scope;
import dev.strum.engine.sql.function.Logic;
import dev.strum.engine.sql.function.NestedValues;
import dev.strum.engine.sql.join.JoinPlanner;
import dev.strum.engine.sql.join.JoinTree;
import dev.strum.engine.sql.relation.Query;
import dev.strum.engine.sql.relation.Relation;
import dev.strum.engine.sql.relation.TimeRole;
import dev.strum.engine.sql.syntax.NameLists;
import dev.strum.engine.sql.syntax.Refusal;
import dev.strum.engine.sql.value.Arguments;
import dev.strum.engine.sql.value.Literals;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlAsofJoin;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlUnnestOperator;

/** One UNNEST of a FROM clause, which may name the columns of the tables before it. */
record Unnesting(SqlCall call, String table, List<SqlNode> names) {
  static Optional<Unnesting> of(SqlNode node) {
    List<SqlNode> parts =
        node.getKind() == SqlKind.AS ? ((SqlCall) node).getOperandList() : List.of(node);
    if (parts.get(0).getKind() != SqlKind.UNNEST) {
      return Optional.empty();
    }
    String table = parts.size() > 1 ? ((SqlIdentifier) parts.get(1)).getSimple() : "";
    return Optional.of(
        new Unnesting((SqlCall) parts.get(0), table, parts.stream().skip(2).toList()));
  }

  /** Whether it is plain from how a join is written that UNNEST can be its right side. */
  static boolean mayFollow(SqlJoin join, JoinKind kind) {
    SqlNode on = join.getCondition();
    return !join.isNatural()
        && (on == null
            || (on instanceof SqlLiteral literal && Boolean.TRUE.equals(literal.getValue()))
            || (kind == JoinKind.INNER && !(on instanceof SqlNodeList)));
  }

  /** As the right side of a join. */
  FromBinder.From join(FromBinder.From left, SqlJoin join, JoinKind kind, FromBinder binder) {
    SqlNode on = join.getCondition();
    if (kind.keepsUnmatchedRight()
        || join.isNatural()
        || on instanceof SqlNodeList
        || join instanceof SqlAsofJoin) {
      throw Refusal.invalid(
          join, "UNNEST follows a comma, CROSS JOIN, JOIN ... ON or LEFT JOIN ... ON TRUE");
    }
    FromBinder.From all = after(left, kind == JoinKind.LEFT, binder);
    Expression condition =
        on == null ? Literals.TRUE : new ExpressionBinder(all.scope()::resolve).condition(on);
    if (condition.references().isEmpty()
        && !condition.readsClock()
        && Literals.evaluate(condition, join).equals(Literals.TRUE)) {
      return all;
    }
    if (kind == JoinKind.LEFT) {
      throw Refusal.unsupported(join, "LEFT JOIN UNNEST with a condition other than TRUE");
    }
    BitSet columns = all.tree().columns();
    Relation rows = JoinPlanner.plan(all.tree(), Logic.conjuncts(condition));
    return new FromBinder.From(
        new JoinTree.Leaf(Query.of(rows), columns.nextSetBit(0)), all.scope());
  }

  /** The rows before it, each with each of its entries. They keep their times. */
  FromBinder.From after(FromBinder.From left, boolean keepsEmpty, FromBinder binder) {
    Expression collection = collection(left.scope());
    List<Schema.Field> entry = Plan.Unnest.entryOf(collection.type());
    List<Integer> numbers = left.tree().columns().stream().boxed().toList();
    Scope added = binder.reserve(new Schema(entry));
    Query rows =
        Query.over(
            left.tree().depth(),
            new Schema(
                Stream.concat(left.tree().schema().fields().stream(), entry.stream()).toList()),
            filters -> {
              Map<Boolean, List<Expression>> areOfLeft =
                  filters.stream()
                      .collect(
                          Collectors.partitioningBy(
                              filter -> filter.references().length() <= numbers.size()));
              List<Expression> below =
                  areOfLeft.getOrDefault(true, List.of()).stream()
                      .map(
                          filter ->
                              filter.substitute(
                                  column ->
                                      new Expression.Reference(
                                          numbers.get(column.index()), column.type())))
                      .toList();
              return unnest(
                      JoinPlanner.plan(left.tree(), below), collection.over(numbers), keepsEmpty)
                  .filter(areOfLeft.getOrDefault(false, List.of()));
            });
    int first = added.columns().get(0).value().references().nextSetBit(0) - numbers.size();
    return new FromBinder.From(
        new JoinTree.Leaf(rows, first),
        left.scope()
            .plus(named(added.columns().stream().map(Scope.Column::value).toList(), keepsEmpty)));
  }

  private Expression collection(Scope scope) {
    if (call.operandCount() != 1) {
      throw Refusal.unsupported(call, "UNNEST of several values at once");
    }
    Arguments given = new ExpressionBinder(scope::resolve).arguments(call);
    Type type = given.get(0).type();
    if (type.kind() != Type.Kind.ARRAY && !type.isMap()) {
      throw given.refuse(0, "an ARRAY or a MAP, and this is " + type);
    }
    List<Schema.Field> parts = new ArrayList<>();
    type.parts()
        .forEach(
            part ->
                parts.add(new Schema.Field(part.name(), NestedValues.partOf(type, parts.size()))));
    return given.as(0, new Type(type.kind(), parts));
  }

  private static Relation unnest(Relation input, Expression collection, boolean keepsEmpty) {
    List<Expression> columns = input.references();
    columns.add(collection);
    List<String> names = new ArrayList<>(input.names());
    names.add(collection.describe(input.names()));
    Plan plan = new Plan.Unnest(input.project(columns, names).plan(), input.width(), keepsEmpty);
    List<TimeRole> roles = new ArrayList<>(input.roles());
    roles.addAll(
        Collections.nCopies(
            plan.schema().size() - input.width(),
            new TimeRole.None(
                "it comes out of an ARRAY or a MAP. The time of the row that holds those is one")));
    return new Relation(plan, roles, input.waits());
  }

  /** An element that is a ROW gives its fields, unless it is given just one name. */
  private Scope named(List<Expression> entry, boolean keepsEmpty) {
    boolean isNumbered = ((SqlUnnestOperator) call.getOperator()).withOrdinality;
    Expression element = entry.get(0);
    List<Scope.Column> columns = new ArrayList<>();
    if (entry.size() > 2) {
      columns.add(new Scope.Column(table, "KEY", element));
      columns.add(new Scope.Column(table, "VALUE", entry.get(1)));
    } else if (element.type().kind() == Type.Kind.ROW
        && (element.type().parts().size() == 1 || names.size() != (isNumbered ? 2 : 1))) {
      columns.addAll(Scope.fieldsOf(table, element));
    } else {
      columns.add(
          new Scope.Column(
              table, table.isEmpty() || isNumbered ? NameLists.defaultName(0) : table, element));
    }
    if (isNumbered) {
      Expression position = entry.get(entry.size() - 1);
      Expression hasEntry =
          Expression.call(ScalarFunction.GREATER, Type.BOOLEAN, position, Literals.integer(0));
      columns.add(
          new Scope.Column(
              table, "ORDINALITY", keepsEmpty ? Logic.onlyIf(hasEntry, position) : position));
    }
    List<String> given =
        names.isEmpty() ? List.of() : NameLists.ofColumns(names, columns.size(), "UNNEST");
    for (int i = 0; i < given.size(); i++) {
      columns.set(i, new Scope.Column(table, given.get(i), columns.get(i).value()));
    }
    return new Scope(columns);
  }
}
