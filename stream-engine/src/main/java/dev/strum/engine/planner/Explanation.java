package dev.strum.engine.planner;

import static java.util.stream.Collectors.joining;

import dev.strum.columns.Type;
import dev.strum.columns.expression.Expression;
import dev.strum.engine.plan.AggregateCall;
import dev.strum.engine.plan.Grace;
import dev.strum.engine.plan.Lifetime;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Ranking;
import dev.strum.engine.plan.SortKey;
import dev.strum.engine.plan.Stage;
import dev.strum.engine.plan.Step;
import dev.strum.engine.plan.Window;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The text of EXPLAIN: each stage, where its rows come from, and its steps. */
public final class Explanation {
  static final String KEPT = "; state is kept until the input ends";

  private Explanation() {}

  public static String of(List<Stage> stages) {
    StringBuilder text = new StringBuilder();
    for (int i = 0; i < stages.size(); i++) {
      text.append("stage ").append(i + 1).append(": ").append(origin(stages.get(i))).append('\n');
      stages.get(i).steps().forEach(step -> text.append("  ").append(step(step)).append('\n'));
    }
    return text.append("result ").append(stages.get(stages.size() - 1).schema()).toString();
  }

  /** What a stage does, on one line. */
  public static String of(Stage stage) {
    return Stream.concat(Stream.of(origin(stage)), stage.steps().stream().map(Explanation::step))
        .collect(joining("; "));
  }

  private static String origin(Stage stage) {
    if (stage.origin() instanceof Stage.Read read) {
      return "read %s (%s)%s"
          .formatted(
              read.scan().table().name(),
              list(read.scan().schema().names().stream()),
              !read.timed()
                  ? ""
                  : read.scan().table().goesByArrival() ? " by arrival" : " by event time");
    }
    if (stage.origin() instanceof Stage.Fixed fixed) {
      return "values, rows: " + fixed.constant().rows().size();
    }
    return stage.exchanges().stream()
        .map(Explanation::exchange)
        .collect(joining(" and ", "from ", ""));
  }

  private static String exchange(Stage.Exchange exchange) {
    Stage.Routing routing = exchange.routing();
    String how =
        routing instanceof Stage.ByKey
            ? " by key"
            : routing instanceof Stage.Gather ? " into one task" : "";
    return "stage " + (exchange.stage() + 1) + how;
  }

  private static String step(Step step) {
    List<String> names = step.input().names();
    if (step instanceof Step.Calculate calculate) {
      return "select "
          + list(calculate.results().stream().map(result -> result(result, names)))
          + calculate
              .condition()
              .map(condition -> " where " + condition.describe(names))
              .orElse("");
    }
    if (step instanceof Step.Unnest unnest) {
      return "unnest " + names.get(unnest.column());
    }
    if (step instanceof Step.AssignWindows assign) {
      return "assign " + window(assign.window());
    }
    if (step instanceof Step.Repeat repeat) {
      return "repeat each row by " + names.get(repeat.copies());
    }
    if (step instanceof Step.Stamp) {
      return "stamp with the clock's time";
    }
    if (step instanceof Step.OnWallClock wall) {
      return "go by the clocks of " + wall.zone();
    }
    if (step instanceof Step.HoldBack hold) {
      return "hold the watermark back by " + span(hold.micros());
    }
    if (step instanceof Step.StartAggregate start) {
      return "start " + grouping(start.grouping(), names);
    }
    if (step instanceof Step.FinishAggregate finish) {
      boolean hasWindows =
          finish.input().field(finish.grouping().time()).type().kind() == Type.Kind.TIMESTAMP;
      return "finish "
          + grouping(finish.grouping(), names)
          + (hasWindows ? "; state is freed as windows close" : KEPT);
    }
    if (step instanceof Step.UpdateAggregate update) {
      return updatingAggregate(update, names);
    }
    if (step instanceof Step.StartCorrected start) {
      return "start " + grouping(start.grouping(), names);
    }
    if (step instanceof Step.FinishCorrected finish) {
      return "finish " + grouping(finish.grouping(), names) + corrected(finish.latenessMicros());
    }
    if (step instanceof Step.Rerun rerun) {
      Step keyed =
          rerun.steps().stream()
              .filter(each -> !(each instanceof Step.StartAggregate))
              .findFirst()
              .orElseThrow();
      return step(keyed).replaceFirst("; state .*", "")
          + corrected(rerun.grace().latenessMicros())
          + ", by working their window out again";
    }
    if (step instanceof Step.Sequence sequence) {
      return SequenceText.of(sequence);
    }
    if (step instanceof Step.Top top) {
      return top(top, names);
    }
    if (step instanceof Step.Limit limit) {
      return "limit "
          + (limit.count() == Plan.Limit.ALL ? "all" : limit.count())
          + (limit.skip() == 0 ? "" : " offset " + limit.skip());
    }
    return step instanceof Step.Join join ? JoinText.of(join) : order((Step.Order) step, names);
  }

  private static String corrected(long latenessMicros) {
    return "; results come on time, and state is kept "
        + span(latenessMicros)
        + " longer to correct them";
  }

  /** What becomes of the state of an updating step. */
  static String growth(Optional<Lifetime> lifetime, Optional<Grace> grace) {
    if (grace.isPresent()) {
      return corrected(grace.get().latenessMicros());
    }
    return lifetime
        .map(life -> "; state is freed " + span(life.micros()) + " after its last change")
        .orElse("; state grows without bound, unless 'state-ttl' is set");
  }

  private static String result(Expression result, List<String> names) {
    return result.equals(Window.LAST_INSTANT) ? Window.ALL_TIME_NAME : result.describe(names);
  }

  private static String order(Step.Order order, List<String> names) {
    if (order.keys().isEmpty()) {
      return "order by window, then by value";
    }
    return "order by "
        + list(order.keys().stream().map(key -> sortKey(key, names)))
        + (order.needed() == Plan.Limit.ALL ? KEPT : "; keeps the first " + order.needed());
  }

  private static String top(Step.Top top, List<String> names) {
    Ranking ranking = top.ranking();
    boolean isBounded = ranking.keys().isEmpty() && ranking.kinds().isEmpty();
    return "top %d%s by %s%s; keeps %s%s"
        .formatted(
            ranking.count(),
            ranking.keys().isEmpty()
                ? ""
                : " of each " + list(ranking.keys().stream().map(names::get)),
            list(ranking.order().stream().map(key -> sortKey(key, names))),
            top.showsPlaces() ? ", numbered" : "",
            ranking.kinds().isPresent() ? "all rows" : "those",
            isBounded && top.lifetime().isEmpty() ? "" : growth(top.lifetime(), ranking.grace()));
  }

  static String sortKey(SortKey key, List<String> names) {
    return names.get(key.column())
        + (key.descending() ? " DESC" : "")
        + (key.nullsFirst() ? " NULLS FIRST" : " NULLS LAST");
  }

  private static String grouping(Step.Grouping grouping, List<String> names) {
    Stream<String> keys = grouping.keys().stream().map(names::get);
    String window = grouping.window().map(Explanation::window).orElse(names.get(grouping.time()));
    return "aggregates (%s) by %s"
        .formatted(
            list(grouping.calls().stream().map(call -> call(call, names))),
            list(Stream.concat(keys, Stream.of(window))));
  }

  private static String updatingAggregate(Step.UpdateAggregate update, List<String> names) {
    List<Integer> keys = update.aggregates().plain().keys();
    boolean isBounded =
        keys.isEmpty()
            && update.aggregates().byValue().isEmpty()
            && update.aggregates().calls().stream()
                .noneMatch(call -> call.function().keepsValues());
    return "update aggregates (%s) by %s%s"
        .formatted(
            list(update.aggregates().calls().stream().map(call -> call(call, names))),
            keys.isEmpty() ? "nothing" : list(keys.stream().map(names::get)),
            isBounded && update.lifetime().isEmpty()
                ? "; state is one row"
                : growth(update.lifetime(), update.aggregates().grace()));
  }

  static String call(AggregateCall call, List<String> names) {
    return call.javaClass().orElse(call.function().name())
        + call.argument().stream()
            .mapToObj(names::get)
            .findAny()
            .map(name -> "(" + name + ")")
            .orElse("(*)");
  }

  private static String window(Window window) {
    if (window.equals(Window.ALL_TIME)) {
      return Window.ALL_TIME_NAME;
    }
    String size = span(window.sizeMicros());
    return (window.slideMicros() == window.sizeMicros()
            ? "TUMBLE of " + size
            : (window.kind() == Window.Kind.CUMULATIVE ? "CUMULATE of " : "HOP of ")
                + size
                + " every "
                + span(window.slideMicros()))
        + (window.offsetMicros() == 0 ? "" : " offset " + span(window.offsetMicros()));
  }

  static String span(long micros) {
    return BigDecimal.valueOf(micros, 6).stripTrailingZeros().toPlainString() + " s";
  }

  static String list(Stream<String> items) {
    return items.collect(joining(", "));
  }
}
