package dev.strum.engine.session.lasting;

import dev.strum.columns.Schema;
import dev.strum.columns.Type;
import dev.strum.columns.Values;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.ScalarFunction;
import dev.strum.engine.plan.JoinBound;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Sequencing;
import dev.strum.engine.plan.Stage;
import dev.strum.engine.plan.Step;
import dev.strum.engine.plan.Table;
import dev.strum.engine.plan.Window;
import dev.strum.engine.query.Query;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** Stages that give the rows of a query's result whose event times are from one up to another. */
record Excerpts(Query query) {
  private static final long MOST_ZONE_OFFSET_MICROS =
      TimeUnit.SECONDS.toMicros(ZoneOffset.MAX.getTotalSeconds());

  /** As they have been stored, with their kinds if they have any. */
  List<Stage> stored(long from, long to) {
    Table result = query.target();
    Plan.Scan scan =
        new Plan.Scan(result, IntStream.range(0, result.stored().size()).boxed().toList());
    return List.of(
        new Stage(
            new Stage.Read(scan, false),
            List.of(between(scan.schema(), time(), from, to)),
            scan.schema()));
  }

  /** As the query makes them, from no more of its streams than can matter. */
  List<Stage> computed(long from, long to) {
    List<Stage> stages = new ArrayList<>(query.stages());
    reachMicros()
        .ifPresent(reach -> stages.replaceAll(stage -> reading(stage, from - reach, to + reach)));
    Stage last = stages.remove(stages.size() - 1);
    List<Step> steps = new ArrayList<>(last.steps());
    steps.add(between(last.schema(), time(), from, to));
    stages.add(new Stage(last.origin(), steps, last.schema()));
    return stages;
  }

  /** The earliest event time of a row that can count in a result of this one. */
  long earliestInput(long time) {
    return reachMicros().map(reach -> time - reach).orElse(Long.MIN_VALUE);
  }

  /** How far ahead of the result's watermark its rows may be given. */
  long latenessMicros() {
    return query.stages().stream()
        .filter(stage -> stage.origin() instanceof Stage.Read)
        .flatMap(stage -> stage.steps().stream().limit(1))
        .mapToLong(step -> step instanceof Step.HoldBack hold ? hold.micros() : 0)
        .max()
        .orElse(0);
  }

  private int time() {
    return query.target().eventTime().orElseThrow().column();
  }

  /** How far a row's time can be from that of a result which it counts in, if there is a bound. */
  private Optional<Long> reachMicros() {
    return query.stages().stream()
            .filter(Stage::isKeyed)
            .allMatch(stage -> isLocalInTime(stage.steps().get(0)))
        ? Optional.of(
            query.stages().stream()
                .flatMap(stage -> stage.steps().stream())
                .mapToLong(Excerpts::reachOf)
                .sum())
        : Optional.empty();
  }

  private static boolean isLocalInTime(Step keyed) {
    return keyed instanceof Step.FinishCorrected
        || keyed instanceof Step.Rerun
        || (keyed instanceof Step.FinishAggregate finish && !finish.grouping().spansAllTime())
        || (keyed instanceof Step.Join join && join.bound().goesByTime())
        || (keyed instanceof Step.Top top && top.ranking().grace().isPresent())
        || (keyed instanceof Step.UpdateAggregate update && update.aggregates().grace().isPresent())
        || (keyed instanceof Step.Sequence sequence
            && sequence.sequencing().extent() == Sequencing.Extent.WINDOW);
  }

  private static long reachOf(Step step) {
    if (step instanceof Step.OnWallClock) {
      return MOST_ZONE_OFFSET_MICROS;
    }
    if (step instanceof Step.Join join && join.bound() instanceof JoinBound.Interval interval) {
      return Math.max(Math.abs(interval.lowerMicros()), Math.abs(interval.upperMicros()));
    }
    Optional<Window> window =
        step instanceof Step.StartAggregate start
            ? start.grouping().window()
            : step instanceof Step.StartCorrected start
                ? start.grouping().window()
                : Optional.empty();
    return step instanceof Step.AssignWindows assign
        ? assign.window().sizeMicros()
        : window.map(Window::sizeMicros).orElse(0L);
  }

  /**
   * A stream that has several event times may be windowed by any, and so is read whole, as a
   * reference is.
   */
  private static Stage reading(Stage stage, long from, long to) {
    if (!(stage.origin() instanceof Stage.Read read) || stage.readsReference()) {
      return stage;
    }
    return read.scan()
        .table()
        .eventTime()
        .filter(time -> time.laterColumns().isEmpty())
        .map(time -> read.scan().columns().indexOf(time.column()))
        .filter(column -> column >= 0)
        .map(column -> stage.after(between(read.scan().schema(), column, from, to)))
        .orElse(stage);
  }

  private static Step between(Schema schema, int column, long from, long to) {
    Type type = schema.field(column).type();
    Expression time = new Expression.Reference(column, type);
    return Step.Calculate.filter(
        schema,
        Expression.call(
            ScalarFunction.AND,
            Type.BOOLEAN,
            Expression.call(
                ScalarFunction.GREATER_OR_EQUAL,
                Type.BOOLEAN,
                time,
                new Expression.Literal(Values.toDateTime(from), type)),
            Expression.call(
                ScalarFunction.LESS,
                Type.BOOLEAN,
                time,
                new Expression.Literal(Values.toDateTime(to), type))));
  }
}
