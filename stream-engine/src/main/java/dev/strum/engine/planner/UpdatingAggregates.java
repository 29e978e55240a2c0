package dev.strum.engine.planner;

import static dev.strum.engine.planner.Projections.concat;

import com.google.common.collect.Lists;
import dev.strum.columns.Type;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.ScalarFunction;
import dev.strum.engine.plan.AggregateCall;
import dev.strum.engine.plan.Grace;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.RunningAggregates;
import dev.strum.engine.plan.RunningAggregates.ByValue;
import dev.strum.engine.plan.Step;
import dev.strum.engine.plan.Window;
import dev.strum.engine.planner.Changes.Nature;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;

/** Turns an aggregate over all time, which would wait for its input's end, into an updating one. */
final class UpdatingAggregates {
  /** The end of a window that has always closed, so that no task keeps sums past a watermark. */
  private static final Expression LONG_AGO =
      new Expression.Literal(-Window.ALL_TIME.sizeMicros(), Type.BIGINT);

  private final Plan.Aggregate aggregate;
  private final Changes input;
  private final Optional<Grace> grace;

  /** The rows that the input picks its columns from, and what is to be computed from them. */
  private final Plan source;

  private final List<Expression> columns = new ArrayList<>();

  private UpdatingAggregates(Plan.Aggregate aggregate, Changes input, Optional<Grace> grace) {
    this.grace = grace;
    this.aggregate = aggregate;
    this.input = input;
    Plan rows = input.plan();
    Plan merged =
        Projections.project(
            rows,
            Projections.range(0, rows.schema().size()).stream().map(rows::column).toList(),
            rows.schema().names());
    source = merged.inputs().get(0);
    columns.addAll(((Plan.Project) merged).expressions());
  }

  static Changes of(Plan.Aggregate aggregate, Changes input) {
    return new UpdatingAggregates(aggregate, input, Optional.empty()).rewrite();
  }

  /**
   * Aggregates of updating rows by some keys, of which the last is the end of a window. Gives the
   * keys and then the aggregates.
   */
  static Changes ofWindows(
      List<Integer> keys, List<AggregateCall> calls, Changes input, Grace grace) {
    int time = input.width();
    Changes rows =
        input.project(
            concat(input.values(), List.of(LONG_AGO)),
            concat(input.plan().schema().names().subList(0, time), List.of("each watermark")));
    Plan.Aggregate timed =
        new Plan.Aggregate(rows.plan(), concat(List.of(time), keys), time, calls);
    Changes groups = new UpdatingAggregates(timed, rows, Optional.of(grace)).rewrite();
    int width = groups.width();
    return groups.project(
        groups.values().subList(1, width), timed.schema().names().subList(1, width));
  }

  private Changes rewrite() {
    List<AggregateCall> plain = new ArrayList<>();
    Map<Integer, List<AggregateCall>> byValue = new LinkedHashMap<>();
    for (AggregateCall call : aggregate.calls()) {
      if (input.isUpdating() && !call.function().canRetract()) {
        throw Updates.refusal(call.javaClass().orElse(call.function().name()));
      }
      if (call.function().isExtreme() ? input.isUpdating() : call.distinct()) {
        byValue
            .computeIfAbsent(unfiltered(call.argument().orElseThrow()), value -> new ArrayList<>())
            .add(call);
      } else {
        plain.add(call);
      }
    }
    Plan rows = rows();
    List<Integer> keys =
        aggregate.keys().stream().filter(key -> key != aggregate.time()).distinct().toList();
    RunningAggregates aggregates =
        new RunningAggregates(
            new Step.Grouping(
                rows.schema(),
                keys,
                aggregate.time(),
                aggregate.window(),
                plain,
                input.isUpdating() ? OptionalInt.of(input.width()) : OptionalInt.empty()),
            byValue.entrySet().stream()
                .flatMap(
                    set ->
                        Lists.partition(set.getValue(), ByValue.MAX_CALLS).stream()
                            .map(calls -> new ByValue(set.getKey(), List.copyOf(calls))))
                .toList(),
            grace);
    return inOriginalOrder(
        new Plan.UpdatingAggregate(byValue.isEmpty() ? rows : new Plan.Shared(rows), aggregates));
  }

  /** The column that an argument is without its FILTER, if that costs nothing and cannot fail. */
  private int unfiltered(int argument) {
    if (columns.get(argument) instanceof Expression.Call choice
        && choice.function() == ScalarFunction.CASE
        && choice.arguments().size() == 3
        && choice.arguments().get(1) instanceof Expression.Reference value
        && choice.arguments().get(2) instanceof Expression.Literal otherwise
        && otherwise.value() == null) {
      if (!columns.contains(value)) {
        columns.add(value);
      }
      return columns.indexOf(value);
    }
    return argument;
  }

  private Plan rows() {
    List<String> names = new ArrayList<>(input.plan().schema().names());
    while (names.size() < columns.size()) {
      names.add(columns.get(names.size()).describe(source.schema().names()));
    }
    return new Plan.Project(source, List.copyOf(columns), names);
  }

  private Changes inOriginalOrder(Plan.UpdatingAggregate groups) {
    List<Integer> keys = groups.aggregates().plain().keys();
    List<AggregateCall> calls = groups.aggregates().calls();
    List<Expression> results = new ArrayList<>();
    for (int key : aggregate.keys()) {
      results.add(key == aggregate.time() ? Window.LAST_INSTANT : groups.column(keys.indexOf(key)));
    }
    aggregate
        .calls()
        .forEach(call -> results.add(groups.column(keys.size() + calls.indexOf(call))));
    // A group with no aggregates has nothing to change, and goes only if its rows do.
    Nature nature = calls.isEmpty() ? input.nature() : Nature.UPDATING;
    return new Changes(groups, nature, Optional.of(Projections.range(0, keys.size())))
        .project(results, aggregate.schema().names());
  }
}
