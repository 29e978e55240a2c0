package dev.strum.engine.planner;

import static dev.strum.engine.planner.Projections.narrowed;
import static dev.strum.engine.planner.Projections.range;

import com.google.common.math.LongMath;
import dev.strum.columns.Schema;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.Expression.Reference;
import dev.strum.columns.expression.ScalarFunction;
import dev.strum.engine.plan.Calculations;
import dev.strum.engine.plan.Grace;
import dev.strum.engine.plan.JoinBound;
import dev.strum.engine.plan.Lifetime;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Sequencing.Extent;
import dev.strum.engine.plan.Stage;
import dev.strum.engine.plan.Stage.Exchange;
import dev.strum.engine.plan.Stage.Routing;
import dev.strum.engine.plan.Step;
import dev.strum.engine.plan.Table;
import dev.strum.engine.plan.Walk;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Cuts a pruned plan into stages wherever rows must change tasks. Each table is read once. */
final class StageCutter {
  /** All that the plan needs of one table. */
  private static final class Demand {
    final Set<Integer> columns = new LinkedHashSet<>();
    int scans;
    boolean timed;
  }

  private final Map<Table, Demand> demands = new LinkedHashMap<>();
  private final Set<Map.Entry<Plan, Boolean>> surveyed = new HashSet<>();
  private final Map<Plan, Integer> sharedStages = new HashMap<>();
  private final List<Stage> stages = new ArrayList<>();

  private final Optional<Lifetime> lifetime;

  private StageCutter(Optional<Lifetime> lifetime) {
    this.lifetime = lifetime;
  }

  static List<Stage> cut(Plan plan, Optional<Lifetime> lifetime) {
    StageCutter cutter = new StageCutter(lifetime);
    cutter.survey(plan, false);
    Stage last = cutter.open(plan);
    cutter.stages.add(last);
    return List.copyOf(cutter.stages);
  }

  private void survey(Plan plan, boolean timed) {
    if (plan instanceof Plan.Shared && !surveyed.add(Map.entry(plan, timed))) {
      return;
    }
    if (plan instanceof Plan.Scan scan) {
      Demand demand = demands.computeIfAbsent(scan.table(), table -> new Demand());
      demand.columns.addAll(scan.columns());
      demand.scans++;
      demand.timed |= timed;
    }
    if (plan instanceof Plan.Join join && join.bound() instanceof JoinBound.Lookup) {
      survey(join.left(), timed);
      survey(join.right(), false);
    } else {
      plan.inputs().forEach(input -> survey(input, needsTime(plan, timed)));
    }
  }

  /** Whether a step, or one above it, depends on its inputs' event time. */
  private static boolean needsTime(Plan plan, boolean neededAbove) {
    if (plan instanceof Plan.Aggregate aggregate) {
      return !aggregate.spansAllTime();
    }
    if (plan instanceof Plan.UpdatingAggregate aggregate) {
      return aggregate.aggregates().grace().isPresent();
    }
    if (plan instanceof Plan.Join join) {
      return join.bound().goesByTime();
    }
    if (plan instanceof Plan.Top top) {
      return top.ranking().grace().isPresent();
    }
    if (plan instanceof Plan.Sequence sequence) {
      return sequence.sequencing().extent() != Extent.ALL_TIME;
    }
    return neededAbove
        || Calculations.of(plan).stream()
            .anyMatch(each -> each.calls(ScalarFunction.CURRENT_WATERMARK))
        || plan instanceof Plan.AssignWindows
        || plan instanceof Plan.Revised;
  }

  /** The last stage of a plan, not yet listed, so that steps can be added to it. */
  private Stage open(Plan plan) {
    if (plan instanceof Plan.Scan scan) {
      return read(scan);
    }
    if (plan instanceof Plan.Constant constant) {
      return new Stage(new Stage.Fixed(constant), List.of(), plan.schema());
    }
    if (plan instanceof Plan.Shared shared) {
      return share(shared, () -> open(shared.input()));
    }
    if (plan instanceof Plan.Filter filter) {
      return calculate(
          plan, filter, range(0, plan.schema().size()).stream().map(plan::column).toList());
    }
    if (plan instanceof Plan.Project project) {
      return project(project);
    }
    if (plan instanceof Plan.Repeat repeat) {
      return then(
          open(repeat.input()), new Step.Repeat(plan.schema(), repeat.copies()), plan.schema());
    }
    if (plan instanceof Plan.OnWallClock wall) {
      return then(
          open(wall.input()), new Step.OnWallClock(plan.schema(), wall.zone()), plan.schema());
    }
    if (plan instanceof Plan.Unnest unnest) {
      Step step = new Step.Unnest(unnest.input().schema(), unnest.column(), unnest.keepsEmpty());
      return then(open(unnest.input()), step, plan.schema());
    }
    if (plan instanceof Plan.AssignWindows assign) {
      Step step = new Step.AssignWindows(assign.input().schema(), assign.time(), assign.window());
      return then(open(assign.input()), step, plan.schema());
    }
    if (plan instanceof Plan.Aggregate aggregate) {
      return aggregate(aggregate);
    }
    if (plan instanceof Plan.UpdatingAggregate aggregate) {
      return updatingAggregate(aggregate);
    }
    if (plan instanceof Plan.Join join) {
      return join(join, range(0, plan.schema().size()));
    }
    if (plan instanceof Plan.Sequence sequence) {
      return sequence(sequence, range(0, sequence.input().schema().size()));
    }
    if (plan instanceof Plan.Top top) {
      return top(top);
    }
    if (plan instanceof Plan.Order order) {
      Step step = new Step.Order(order.input().schema(), order.keys(), order.needed());
      return then(gather(open(order.input())), step, plan.schema());
    }
    if (plan instanceof Plan.Revised revised) {
      return revised(revised);
    }
    if (plan instanceof Plan.Limit limit) {
      return limit(limit);
    }
    List<Exchange> branches =
        plan.inputs().stream().map(input -> close(open(input), 0, new Stage.Forward())).toList();
    return receive(branches, plan.schema());
  }

  private Stage read(Plan.Scan scan) {
    Demand demand = demands.computeIfAbsent(scan.table(), table -> new Demand());
    List<Integer> columns = List.copyOf(demand.columns);
    Plan.Scan whole = new Plan.Scan(scan.table(), columns);
    Stage stage = new Stage(new Stage.Read(whole, demand.timed), List.of(), whole.schema());
    return pick(
        demand.scans > 1 ? share(whole, () -> stage) : stage,
        narrowed(scan.columns(), columns),
        scan.schema());
  }

  /** One more reader of the stage that gives this plan's rows, which is made for the first. */
  private Stage share(Plan plan, Supplier<Stage> rows) {
    Integer stage = sharedStages.get(plan);
    if (stage == null) {
      stage = list(rows.get());
      sharedStages.put(plan, stage);
    }
    return receive(List.of(new Exchange(stage, 0, new Stage.Forward())), plan.schema());
  }

  private Stage project(Plan.Project project) {
    if (project.input() instanceof Plan.Filter filter) {
      return calculate(project, filter, project.expressions());
    }
    if (project.input() instanceof Plan.Join join) {
      // The join gathers only what is used, which is often less than its keys and times.
      List<Integer> used = Expression.columnsOf(project.expressions());
      List<Expression> results =
          project.expressions().stream().map(expression -> expression.over(used)).toList();
      return calculate(join(join, used), Optional.empty(), results, project.schema());
    }
    if (project.input() instanceof Plan.Sequence sequence) {
      int width = sequence.input().schema().size();
      List<Integer> shown =
          Expression.columnsOf(project.expressions()).stream().filter(i -> i < width).toList();
      List<Integer> given =
          Stream.concat(shown.stream(), range(width, sequence.schema().size()).stream()).toList();
      List<Expression> results =
          project.expressions().stream().map(expression -> expression.over(given)).toList();
      return calculate(sequence(sequence, shown), Optional.empty(), results, project.schema());
    }
    return calculate(
        open(project.input()), Optional.empty(), project.expressions(), project.schema());
  }

  private Stage calculate(Plan plan, Plan.Filter filter, List<Expression> results) {
    return calculate(open(filter.input()), Optional.of(filter.condition()), results, plan.schema());
  }

  private static Stage calculate(
      Stage input, Optional<Expression> condition, List<Expression> results, Schema schema) {
    boolean changesNothing =
        condition.isEmpty()
            && results.equals(references(input.schema(), range(0, input.schema().size())));
    return changesNothing
        ? new Stage(input.origin(), input.steps(), schema)
        : then(input, new Step.Calculate(input.schema(), condition, results), schema);
  }

  private Stage aggregate(Plan.Aggregate aggregate) {
    List<Integer> keys =
        aggregate.keys().stream().filter(key -> key != aggregate.time()).distinct().toList();
    Schema input = aggregate.input().schema();
    Step.Grouping grouping =
        new Step.Grouping(input, keys, aggregate.time(), aggregate.window(), aggregate.calls());
    Stage started = then(open(aggregate.input()), new Step.StartAggregate(grouping), input);
    Stage received = receive(List.of(close(started, 0, new Stage.ByKey(keys.size()))), input);

    List<Integer> given = Stream.concat(keys.stream(), Stream.of(aggregate.time())).toList();
    Schema finished =
        new Plan.Aggregate(aggregate.input(), given, aggregate.time(), aggregate.calls()).schema();
    List<Integer> wanted = new ArrayList<>(narrowed(aggregate.keys(), given));
    wanted.addAll(range(given.size(), finished.size()));
    return pick(
        then(received, new Step.FinishAggregate(grouping), finished), wanted, aggregate.schema());
  }

  private Stage updatingAggregate(Plan.UpdatingAggregate aggregate) {
    Schema input = aggregate.input().schema();
    Routing routing = new Stage.ByKey(aggregate.aggregates().plain().keys().size());
    Optional<Lifetime> life = lifetimeUnless(aggregate.aggregates().grace());
    List<Exchange> partials = new ArrayList<>();
    for (Step.Grouping grouping : aggregate.aggregates().starts()) {
      Stage started = then(open(aggregate.input()), new Step.StartAggregate(grouping), input);
      partials.add(close(stamped(started, life), partials.size(), routing));
    }
    return then(
        receive(partials, input),
        new Step.UpdateAggregate(aggregate.aggregates(), life),
        aggregate.schema());
  }

  private Stage join(Plan.Join join, List<Integer> results) {
    Schema pair = join.pairSchema();
    Step.Join step =
        new Step.Join(
            pair,
            join.left().schema().size(),
            join.kind(),
            join.leftKeys().size(),
            join.bound() instanceof JoinBound.Endless endless
                ? endless.living(lifetimeUnless(endless.grace()))
                : join.bound(),
            join.condition(),
            results);
    Routing routing = new Stage.ByKey(step.routingKeyCount());
    int leftInput = join.bound() instanceof JoinBound.Lookup ? JoinBound.Lookup.PROBE_INPUT : 0;
    List<Exchange> sides =
        List.of(
            close(side(join, join.left()), leftInput, routing),
            close(side(join, join.right()), 1 - leftInput, routing));
    return then(receive(sides, pair), step, new Schema(results.stream().map(pair::field).toList()));
  }

  private Stage side(Plan.Join join, Plan input) {
    return join.bound() instanceof JoinBound.Endless endless
        ? stamped(open(input), lifetimeUnless(endless.grace()))
        : open(input);
  }

  private Stage top(Plan.Top top) {
    Schema input = top.input().schema();
    Routing routing = new Stage.ByKey(top.ranking().keys().size());
    Optional<Lifetime> life = lifetimeUnless(top.ranking().grace());
    return then(
        receive(List.of(close(stamped(open(top.input()), life), 0, routing)), input),
        new Step.Top(input, top.ranking(), top.shown(), top.showsPlaces(), life),
        top.schema());
  }

  private Stage sequence(Plan.Sequence sequence, List<Integer> shown) {
    Schema input = sequence.input().schema();
    Routing routing = new Stage.ByKey(sequence.sequencing().keys().size());
    return then(
        receive(List.of(close(open(sequence.input()), 0, routing)), input),
        // A key that can start anew may need any of its rows.
        sequence.walk() instanceof Walk.First && lifetime.isPresent()
            ? new Step.Sequence(
                input,
                sequence.sequencing().needing(Plan.Limit.ALL),
                new Walk.First(lifetime),
                shown)
            : new Step.Sequence(input, sequence.sequencing(), sequence.walk(), shown),
        new Schema(
            Stream.concat(shown.stream().map(input::field), sequence.walk().results().stream())
                .toList()));
  }

  private Stage revised(Plan.Revised revised) {
    Stage rows = open(revised.input());
    Stage started = revised.start().map(step -> then(rows, step, rows.schema())).orElse(rows);
    Exchange exchange = close(started, 0, new Stage.ByKey(revised.keyCount()));
    return then(
        receive(List.of(exchange), revised.finish().input()), revised.finish(), revised.schema());
  }

  private Stage limit(Plan.Limit limit) {
    Schema schema = limit.schema();
    Stage stage = open(limit.input());
    boolean isGathered =
        stage.exchanges().stream().anyMatch(exchange -> exchange.routing() instanceof Stage.Gather);
    if (!isGathered) {
      // Each task stops by itself once it alone has given enough.
      long enough = LongMath.saturatedAdd(limit.skip(), limit.count());
      stage = gather(then(stage, new Step.Limit(schema, 0, enough), schema));
    }
    return then(stage, new Step.Limit(schema, limit.skip(), limit.count()), schema);
  }

  /** State that is freed window by window needs no lifetime. */
  private Optional<Lifetime> lifetimeUnless(Optional<Grace> grace) {
    return grace.isPresent() ? Optional.empty() : lifetime;
  }

  /** Rows for a step whose state would grow without bound, stamped if state has a lifetime. */
  private static Stage stamped(Stage input, Optional<Lifetime> lifetime) {
    if (lifetime.isEmpty()) {
      return input;
    }
    Schema schema = input.schema();
    return then(
        input,
        new Step.Stamp(schema, lifetime.get()),
        new Schema(Stream.concat(schema.fields().stream(), Stream.of(Step.Stamp.FIELD)).toList()));
  }

  private Stage gather(Stage input) {
    return receive(List.of(close(input, 0, new Stage.Gather())), input.schema());
  }

  private static Stage pick(Stage input, List<Integer> columns, Schema schema) {
    return calculate(input, Optional.empty(), references(input.schema(), columns), schema);
  }

  private static List<Expression> references(Schema schema, List<Integer> columns) {
    return columns.stream()
        .<Expression>map(column -> new Reference(column, schema.field(column).type()))
        .toList();
  }

  private static Stage then(Stage stage, Step step, Schema schema) {
    return new Stage(
        stage.origin(), Stream.concat(stage.steps().stream(), Stream.of(step)).toList(), schema);
  }

  private static Stage receive(List<Exchange> exchanges, Schema schema) {
    return new Stage(new Stage.Exchanges(exchanges), List.of(), schema);
  }

  private Exchange close(Stage stage, int input, Routing routing) {
    return new Exchange(list(stage), input, routing);
  }

  private int list(Stage stage) {
    stages.add(stage);
    return stages.size() - 1;
  }
}
