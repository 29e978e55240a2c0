package dev.strum.engine.sql.join;

import dev.strum.columns.Type;
import dev.strum.columns.expression.Expression;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Sequencing;
import dev.strum.engine.plan.SortKey;
import dev.strum.engine.plan.Table;
import dev.strum.engine.planner.FirstRows;
import dev.strum.engine.planner.PlaceBounds;
import dev.strum.engine.sql.function.Logic;
import dev.strum.engine.sql.relation.Namespace;
import dev.strum.engine.stream.StreamOptions;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What a table or a view is at some time: for each key, the latest of some rows up to then. All
 * expressions here are over those rows.
 *
 * @param time what says which is the latest, unless that is the order that they come in
 * @param columns those of the table or view
 * @param conditions what a key's latest row must meet to be in the view
 */
record Versions(
    Plan rows,
    List<Expression> key,
    Optional<Expression> time,
    List<Expression> columns,
    List<Expression> conditions) {

  private static final Expression FIRST = new Expression.Literal(1L, Type.BIGINT);

  /** Sees through a view to a table with a key, or to a query that keeps each key's last row. */
  static Optional<Versions> of(Plan plan) {
    return plan.has(Plan.Sequence.class)
        ? find(plan).flatMap(Versions::keepingFirstPlace)
        : find(plan);
  }

  /** Whether its time is one that the rows' watermark speaks for. */
  boolean hasEventTime() {
    return time.filter(value -> isEventTime(rows, value)).isPresent();
  }

  private static Optional<Versions> find(Plan plan) {
    if (plan instanceof Plan.Project project) {
      return find(project.input())
          .map(
              below ->
                  new Versions(
                      below.rows,
                      below.key,
                      below.time,
                      project.expressions().stream().map(below::inlined).toList(),
                      below.conditions));
    }
    if (plan instanceof Plan.Filter filter) {
      return find(filter.input()).map(below -> below.where(filter.condition()));
    }
    List<Expression> columns =
        IntStream.range(0, plan.schema().size()).mapToObj(plan::column).toList();
    if (plan instanceof Plan.Scan scan && !scan.table().isChangelog()) {
      Function<Integer, Expression> ofTable = column -> columns.get(scan.columns().indexOf(column));
      List<Expression> key = StreamOptions.versionKey(scan.table()).stream().map(ofTable).toList();
      Optional<Expression> time =
          scan.table().eventTime().map(Table.EventTime::column).map(ofTable);
      return Optional.of(new Versions(scan, key, time, columns, List.of()))
          .filter(any -> !key.isEmpty());
    }
    if (plan instanceof Plan.Sequence sequence && numbersFromLatest(sequence)) {
      Sequencing sequencing = sequence.sequencing();
      return Optional.of(
          new Versions(
              sequence.input(),
              sequencing.keys().stream().map(columns::get).toList(),
              Optional.of(columns.get(sequencing.order().get(0).column())),
              columns,
              List.of()));
    }
    return Optional.empty();
  }

  private static boolean numbersFromLatest(Plan.Sequence sequence) {
    List<SortKey> order = sequence.sequencing().order();
    return FirstRows.isNumbering(sequence)
        && order.size() == 1
        && order.get(0).descending()
        && !order.get(0).nullsFirst();
  }

  private Expression inlined(Expression above) {
    return above.substitute(column -> columns.get(column.index()));
  }

  private Versions where(Expression condition) {
    return new Versions(
        rows,
        key,
        time,
        columns,
        Stream.concat(conditions.stream(), Logic.conjuncts(inlined(condition)).stream()).toList());
  }

  /** Takes the place of each row, which is the column after the rows' own, to be the first. */
  private Optional<Versions> keepingFirstPlace() {
    Expression place = new Expression.Reference(rows.schema().size(), Type.BIGINT);
    UnaryOperator<Expression> placed =
        value -> value.substitute(column -> column.equals(place) ? FIRST : column);
    return conditions.stream().noneMatch(condition -> PlaceBounds.of(condition, place) == 1)
        ? Optional.empty()
        : Optional.of(
            new Versions(
                rows,
                key,
                time,
                columns.stream().map(placed).toList(),
                conditions.stream().map(placed).toList()));
  }

  private static boolean isEventTime(Plan plan, Expression value) {
    if (!(value instanceof Expression.Reference column)) {
      return false;
    }
    if (plan instanceof Plan.Scan scan) {
      return new Namespace.DeclaredTable(scan.table())
          .rows()
          .roles()
          .get(scan.columns().get(column.index()))
          .isEventTime();
    }
    if (plan instanceof Plan.Project project) {
      return isEventTime(project.input(), project.expressions().get(column.index()));
    }
    return (plan instanceof Plan.Filter || plan instanceof Plan.Union)
        && plan.inputs().stream().allMatch(input -> isEventTime(input, column));
  }
}
