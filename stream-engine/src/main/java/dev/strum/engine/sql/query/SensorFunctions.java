package dev.strum.engine.sql.query;

import dev.strum.columns.Schema.Field;
import dev.strum.columns.Type;
import dev.strum.columns.expression.Expression;
import dev.strum.engine.plan.AggregateCall;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Table;
import dev.strum.engine.plan.Walk;
import dev.strum.engine.plan.Window;
import dev.strum.engine.sql.aggregate.OrderedAggregates;
import dev.strum.engine.sql.expression.ExpressionBinder;
import dev.strum.engine.sql.expression.Scope;
import dev.strum.engine.sql.function.Functions;
import dev.strum.engine.sql.relation.ProcessingTime;
import dev.strum.engine.sql.relation.Relation;
import dev.strum.engine.sql.relation.TimeRole;
import dev.strum.engine.sql.sequence.Parameters;
import dev.strum.engine.sql.sequence.Sequences;
import dev.strum.engine.sql.sequence.Windowing;
import dev.strum.engine.sql.syntax.Limits;
import dev.strum.engine.sql.syntax.NameLists;
import dev.strum.engine.sql.syntax.Refusal;
import dev.strum.engine.sql.value.Instants;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlNode;

/** The table functions FILL and SILENCE. */
final class SensorFunctions {

  private static final int MAX_POINTS_IN_GAP = 1_000_000;

  private SensorFunctions() {}

  static Relation rows(SqlCall call, QueryBinder queries) {
    return Functions.name(call).equals("FILL")
        ? fill(
            new Parameters(call, "FILL", List.of("DATA", "TIMECOL", "STEP", "GAP", "METHOD")),
            queries)
        : silence(new Parameters(call, "SILENCE", List.of("DATA", "KEY", "TIMEOUT")), queries);
  }

  private static Relation fill(Parameters given, QueryBinder queries) {
    Relation input = queries.bind(given.data()).rows();
    ExpressionBinder binder = new ExpressionBinder(Scope.of("", input.plan().schema(), 0)::resolve);
    SqlNode timeNode = given.descriptor("TIMECOL", "time", 1).get(0);
    int time = Windowing.eventTime(binder.bind(timeNode), input, timeNode, "FILL");
    List<Expression> partition = binder.bindAll(given.partition());
    long stepMicros = given.positiveMicros("STEP");
    long gapMicros = given.positiveMicros("GAP");
    if (gapMicros / stepMicros > MAX_POINTS_IN_GAP) {
      throw Limits.exceeded(
          given.get("GAP").getParserPosition(),
          "the gap of FILL may be " + MAX_POINTS_IN_GAP + " steps at most");
    }
    boolean linear = given.has("METHOD") && OrderedAggregates.isLinear(given.get("METHOD"));
    List<Expression> columns = input.references();
    List<Expression> interpolated =
        columns.stream()
            .filter(
                column ->
                    linear
                        && column.type().layout() == Type.Layout.DOUBLE
                        && !partition.contains(column))
            .toList();
    List<Field> fields =
        interpolated.stream()
            .map(column -> input.plan().schema().field(columns.indexOf(column)))
            .toList();
    Relation points =
        byTime(input, partition, columns.get(time))
            .walk(
                new Walk.Fill(stepMicros, gapMicros, linear, fields),
                interpolated,
                Optional.of("FILL carried it on to later times"));
    List<Expression> results = new ArrayList<>(columns);
    Expression point = points.plan().column(input.width());
    results.set(
        time, Instants.relabel(point, point.type().shownIn(columns.get(time).type().zone())));
    for (int i = 0; i < interpolated.size(); i++) {
      results.set(
          columns.indexOf(interpolated.get(i)), points.plan().column(input.width() + 1 + i));
    }
    return withEventTime(points, input.width()).project(results, input.names());
  }

  private static Relation silence(Parameters given, QueryBinder queries) {
    if (!given.partition().isEmpty()) {
      throw Refusal.invalid(given.partition().get(0), "SILENCE takes no PARTITION BY")
          .advise("Its DESCRIPTOR names the key");
    }
    Relation data = queries.bindWithHidden(given.data()).rows();
    List<SqlNode> keyNodes = given.descriptor("KEY", "key", Functions.MANY);
    List<Expression> keys =
        new ExpressionBinder(Scope.of("", data.plan().schema(), 0)::resolve).bindAll(keyNodes);
    Optional<Relation> arriving =
        ProcessingTime.byArrival(data)
            .filter(rows -> rows.plan().tables().stream().allMatch(Table::isStream));
    Relation input = arriving.orElse(data);
    int time = data.width();
    if (arriving.isEmpty()) {
      time =
          IntStream.range(0, data.width())
              .filter(column -> data.roles().get(column).isEventTime())
              .findFirst()
              .orElseThrow(
                  () ->
                      Refusal.invalid(
                          given.data(), "SILENCE needs a stream, or rows that have an event time"));
    }
    Expression lastSeen = input.plan().column(time);
    Type type =
        Type.timestamp(
                Math.max(lastSeen.type().precision(), Plan.AssignWindows.BOUND_TYPE.precision()))
            .shownIn(lastSeen.type().zone());
    Relation changes =
        withEventTime(
            byTime(input, keys, lastSeen)
                .walk(
                    new Walk.Silence(given.positiveMicros("TIMEOUT"), type),
                    List.of(),
                    Optional.of("the silence came after it. Use changed_at")),
            input.width());
    List<Expression> columns = new ArrayList<>(keys);
    columns.addAll(
        List.of(
            changes.plan().column(input.width()),
            changes.plan().column(input.width() + 1),
            lastSeen));
    List<String> names = new ArrayList<>(NameLists.ofFields(keyNodes));
    names.addAll(List.of("changed_at", "silent", "last_seen"));
    List<Relation> branches = new ArrayList<>(List.of(changes.project(columns, names)));
    for (Table table : arriving.isPresent() ? List.<Table>of() : data.plan().tables()) {
      table
          .eventTime()
          .ifPresent(declared -> branches.add(lastTime(table, declared.column(), branches.get(0))));
    }
    Relation all = branches.size() == 1 ? branches.get(0) : Relation.union(branches);
    return byTime(all, List.of(), all.plan().column(keys.size()))
        .walk(new Walk.Reached(), List.of(all.plan().column(keys.size() + 2)), Optional.empty());
  }

  /**
   * At a table's end, a change that is never reached and whose last sighting is the table's last
   * time. The rows that SILENCE is given may stop short of that, but their watermark does not.
   */
  private static Relation lastTime(Table table, int timeColumn, Relation changes) {
    Plan times = new Plan.Scan(table, List.of(timeColumn));
    Field time = times.schema().field(0);
    Plan latest =
        new Plan.Aggregate(
            new Plan.Project(
                times,
                List.of(Window.LAST_INSTANT, times.column(0)),
                List.of(Window.ALL_TIME_NAME, time.name())),
            List.of(0),
            0,
            List.of(new AggregateCall(AggregateCall.Function.MAX, OptionalInt.of(1), false, time)));
    List<Expression> columns = new ArrayList<>();
    changes
        .references()
        .forEach(column -> columns.add(new Expression.Literal(null, column.type())));
    columns.set(columns.size() - 3, Window.LAST_INSTANT);
    columns.set(columns.size() - 1, latest.column(1));
    return new Relation(new Plan.Project(latest, columns, changes.names()), changes.roles());
  }

  private static Sequences byTime(Relation rows, List<Expression> partition, Expression time) {
    return Sequences.byTime(rows, partition, List.of(Sequences.Key.ascending(time)));
  }

  private static Relation withEventTime(Relation rows, int column) {
    List<TimeRole> roles = new ArrayList<>(rows.roles());
    roles.set(column, new TimeRole.EventTime());
    return new Relation(rows.plan(), roles, rows.waits());
  }
}
