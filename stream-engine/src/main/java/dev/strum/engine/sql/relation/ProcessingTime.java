package dev.strum.engine.sql.relation;

import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.ScalarFunction;
import dev.strum.engine.plan.Calculations;
import dev.strum.engine.plan.JoinBound;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Table;
import dev.strum.engine.planner.LiveJoins;
import dev.strum.engine.sql.function.Clocks;
import dev.strum.engine.sql.value.Instants;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * PROCTIME(), which is when a row arrived. A step that is to go by it has the tables beneath it
 * read by arrival, under the clock as their watermark. It is then an event time like any other, so
 * no operator knows of it. A stream has its arrivals in its log, and gives the same on every
 * reading.
 */
public final class ProcessingTime {

  private static final String NAME = Table.HIDDEN.field(0).name();

  /** Some rows, and a time of theirs. The rows may have gained a last column for it. */
  public record Timed(Relation rows, Expression time) {}

  private ProcessingTime() {}

  /** Whether an expression over a plan's columns is PROCTIME(), or passes that on unchanged. */
  public static boolean is(Expression time, Plan plan) {
    return is(time)
        || ShiftedTime.of(time)
            .filter(shifted -> shifted.shiftMicros() == 0)
            .flatMap(ShiftedTime::column)
            .filter(column -> is(column, plan))
            .isPresent();
  }

  public static boolean is(Expression time) {
    return ShiftedTime.of(time).equals(ShiftedTime.of(Clocks.PROCTIME));
  }

  /** Makes an event time of a processing time, and leaves any other time as it is. */
  public static Timed adopt(Relation rows, Expression time) {
    Optional<Relation> arriving =
        rows.roleOf(time).isEventTime() || !is(time, rows.plan())
            ? Optional.empty()
            : byArrival(rows);
    if (arriving.isEmpty()) {
      return new Timed(rows, time);
    }
    Relation all = arriving.get();
    return time.references().isEmpty()
        ? new Timed(all, time.at(all.plan().column(rows.width())))
        : new Timed(all.project(rows.references(), rows.names()), time);
  }

  /** As {@link #adopt}, for a time that is one of the rows' columns. */
  public static Relation adoptColumn(Relation rows, Expression time) {
    return time.references().isEmpty() ? rows : adopt(rows, time).rows();
  }

  /**
   * The rows under the clock, with a last column for their arrival, if they come straight from
   * tables.
   */
  public static Optional<Relation> byArrival(Relation rows) {
    return withArrival(rows.plan(), Table::byArrival)
        .map(
            plan -> {
              List<TimeRole> roles =
                  new ArrayList<>(rows.rolesLost("its rows go by processing time"));
              IntStream.range(0, rows.width())
                  .filter(column -> is(column, rows.plan()))
                  .forEach(column -> roles.set(column, new TimeRole.EventTime()));
              roles.add(new TimeRole.EventTime());
              return new Relation(plan, roles, rows.waits());
            });
  }

  /** The rows with a last column for their arrival, if they come straight from streams. */
  public static Plan withLoggedArrival(Plan rows) {
    return rows.tables().stream().allMatch(Table::isStream)
        ? withArrival(rows, UnaryOperator.identity()).orElse(rows)
        : rows;
  }

  /** A step with the arrival for PROCTIME(), if its rows come straight from streams. */
  static Plan fromLog(Plan step) {
    if (Calculations.of(step).stream().noneMatch(each -> each.calls(ScalarFunction.PROCTIME))
        || !step.tables().stream().allMatch(Table::isStream)) {
      return step;
    }
    List<Expression> columns =
        IntStream.range(0, step.schema().size()).mapToObj(step::column).toList();
    return withArrival(step, UnaryOperator.identity())
        .<Plan>map(plan -> new Plan.Project(plan, columns, step.schema().names()))
        .orElse(step);
  }

  /**
   * The rows of an outside table. Its connector has no clock, so what needs one is computed above.
   */
  static Plan scan(Table table, List<Integer> columns) {
    List<Expression> definitions = table.definitions();
    if (definitions.stream().noneMatch(Expression::readsClock)) {
      return new Plan.Scan(table, columns);
    }
    Table clockless =
        table.withDefinitions(
            definitions.stream()
                .map(each -> each.readsClock() ? new Expression.Literal(null, each.type()) : each)
                .toList());
    Plan scan = new Plan.Scan(clockless, columns);
    List<Expression> values = new ArrayList<>();
    for (int column : columns) {
      Expression definition = definitions.get(column);
      values.add(
          definition.readsClock()
              ? definition.substitute(stored -> scan.column(definitions.indexOf(stored)))
              : scan.column(column));
    }
    return new Plan.Project(scan, values, scan.schema().names());
  }

  private static boolean is(int column, Plan plan) {
    if (plan instanceof Plan.Scan scan) {
      Table table = scan.table();
      return table.isStream()
          && ShiftedTime.of(table.definitions().get(scan.columns().get(column)))
              .equals(ShiftedTime.of(table.definitions().get(table.visibleColumns())));
    }
    if (plan instanceof Plan.Project project) {
      return is(project.expressions().get(column), project.input());
    }
    if (plan instanceof Plan.Join join && join.bound() instanceof JoinBound.Lookup) {
      return column < join.left().schema().size() && is(column, join.left());
    }
    return (plan instanceof Plan.Filter || plan instanceof Plan.Union)
        && plan.inputs().stream().allMatch(input -> is(column, input));
  }

  private static Optional<Plan> withArrival(Plan plan, UnaryOperator<Table> reading) {
    if (plan instanceof Plan.Scan scan) {
      Table table = reading.apply(scan.table());
      return Optional.of(
          table.isStream()
              ? new Plan.Scan(table, plus(scan.columns(), table.visibleColumns()))
              : withWatermark(new Plan.Scan(table, scan.columns())));
    }
    if (plan instanceof Plan.Join join && join.bound() instanceof JoinBound.Lookup) {
      return withArrival(join.left(), reading).map(left -> LiveJoins.widened(join, left));
    }
    if (!(plan instanceof Plan.Project
        || plan instanceof Plan.Filter
        || plan instanceof Plan.Union)) {
      return Optional.empty();
    }
    List<Plan> inputs =
        plan.inputs().stream().flatMap(input -> withArrival(input, reading).stream()).toList();
    if (inputs.size() < plan.inputs().size()) {
      return Optional.empty();
    }
    Plan input = inputs.get(0);
    Expression arrival = input.column(input.schema().size() - 1);
    Plan wider =
        plan instanceof Plan.Project project
            ? new Plan.Project(
                input, plus(project.expressions(), arrival), plus(project.names(), NAME))
            : plan.withInputs(inputs);
    return Optional.of(
        Calculations.change(
            wider, each -> each.replace(call -> call.equals(Clocks.PROCTIME) ? arrival : call)));
  }

  private static Plan withWatermark(Plan rows) {
    List<Expression> columns =
        IntStream.range(0, rows.schema().size()).mapToObj(rows::column).toList();
    Expression watermark = Expression.call(ScalarFunction.CURRENT_WATERMARK, Instants.CLOCK);
    return new Plan.Project(rows, plus(columns, watermark), plus(rows.schema().names(), NAME));
  }

  private static <T> List<T> plus(List<T> list, T last) {
    return Stream.concat(list.stream(), Stream.of(last)).toList();
  }
}
