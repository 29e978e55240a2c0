package dev.strum.engine.planner;

import static dev.strum.engine.planner.Projections.concat;
import static dev.strum.engine.planner.Projections.range;

import dev.strum.columns.Schema;
import dev.strum.engine.plan.Calculations;
import dev.strum.engine.plan.Grace;
import dev.strum.engine.plan.JoinBound;
import dev.strum.engine.plan.JoinKind;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Sequencing;
import dev.strum.engine.plan.Step;
import dev.strum.engine.plan.Walk;
import dev.strum.engine.plan.Window;
import dev.strum.engine.planner.Changes.Nature;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Makes the steps of a {@link Plan.Corrected} plan give their windows early, and correct them.
 *
 * <p>With its sources' watermarks held back by the allowed lateness, any plan gives the right rows,
 * only that much later. So a step with no rule here is left as it is, with all that is below it.
 */
record Corrections(long latenessMicros) {
  /** Whether a plan over appending inputs has results that would be given early, and corrected. */
  static boolean applyTo(Plan plan) {
    if (isInnerWindowJoin(plan) || isStateless(plan)) {
      return plan.inputs().stream().anyMatch(Corrections::applyTo);
    }
    return isPerWindow(plan) && !isOverSessions(plan);
  }

  /** Whether a step can only wait for the watermark, and so takes no corrections. */
  static boolean waits(Plan plan) {
    return (plan instanceof Plan.Join join && join.bound() instanceof JoinBound.Interval)
        || (plan instanceof Plan.Sequence sequence
            && sequence.sequencing().extent() == Sequencing.Extent.EVENT_TIME);
  }

  /** Takes a pruned plan. */
  static Plan rewrite(Plan plan) {
    return plan instanceof Plan.Corrected corrected
        ? new Corrections(corrected.latenessMicros()).of(corrected.input()).withKinds()
        : plan;
  }

  private Changes of(Plan plan) {
    if (!applyTo(plan)) {
      return new Changes(plan, Nature.APPENDING);
    }
    List<Changes> inputs = plan.inputs().stream().map(this::of).toList();
    Changes first = inputs.get(0);
    if (plan instanceof Plan.Project project) {
      return first.project(project.expressions(), project.names());
    }
    if (plan instanceof Plan.AssignWindows assign) {
      return assigned(first, assign.time(), assign.window());
    }
    if (plan instanceof Plan.Aggregate aggregate) {
      return aggregate(aggregate, first);
    }
    if (plan instanceof Plan.Filter filter) {
      return updating(LiveTops.filter(first.plan(), filter.condition()));
    }
    if (plan instanceof Plan.Join join) {
      return LiveJoins.ofWindows(join, first, inputs.get(1), untilWindowEnd());
    }
    if (plan instanceof Plan.Sequence sequence) {
      // A row takes its turn once the watermark is past it.
      Grace grace = new Grace(1, latenessMicros);
      Sequencing sequencing = sequence.sequencing();
      return FirstRows.isWindowTop(sequence)
          ? LiveTops.ofWindows(sequence, first, grace)
          : rerun(sequence, first, sequencing.keys().size(), sequencing.time(), grace);
    }
    return updating(plan.withInputs(inputs.stream().map(Changes::withKinds).toList()));
  }

  private static Changes assigned(Changes rows, int time, Window window) {
    Plan assigned = new Plan.AssignWindows(rows.plan(), time, window);
    List<Integer> columns = new ArrayList<>(range(0, assigned.schema().size()));
    columns.add(columns.remove(rows.width()));
    return updating(Projections.select(assigned, columns));
  }

  private Changes aggregate(Plan.Aggregate aggregate, Changes rows) {
    List<Integer> keys =
        aggregate.keys().stream().filter(key -> key != aggregate.time()).distinct().toList();
    List<Integer> given = concat(keys, List.of(aggregate.time()));
    Changes groups =
        rows.isUpdating() ? regrouped(aggregate, keys, rows) : summed(aggregate, keys, given);
    List<Integer> wanted =
        concat(Projections.narrowed(aggregate.keys(), given), range(given.size(), groups.width()));
    return groups.project(
        wanted.stream().map(groups.plan()::column).toList(), aggregate.schema().names());
  }

  /** Rows that are only ever added need not be kept: a late one is merged into its group's sums. */
  private Changes summed(Plan.Aggregate aggregate, List<Integer> keys, List<Integer> given) {
    Plan input = aggregate.input();
    Step.Grouping grouping =
        new Step.Grouping(
            input.schema(), keys, aggregate.time(), aggregate.window(), aggregate.calls());
    return updating(
        new Plan.Revised(
            input,
            Optional.of(new Step.StartCorrected(grouping, latenessMicros)),
            Step.StartCorrected.ROUTING_KEY_COUNT,
            new Step.FinishCorrected(grouping, latenessMicros),
            schemaOf(new Plan.Aggregate(input, given, aggregate.time(), aggregate.calls()))));
  }

  private Changes regrouped(Plan.Aggregate aggregate, List<Integer> keys, Changes input) {
    Changes rows =
        aggregate.window().map(window -> assigned(input, aggregate.time(), window)).orElse(input);
    int end = aggregate.window().isPresent() ? input.width() + 1 : aggregate.time();
    if (aggregate.calls().stream().allMatch(call -> call.function().canRetract())) {
      return UpdatingAggregates.ofWindows(
          concat(keys, List.of(end)), aggregate.calls(), rows, untilWindowEnd());
    }
    List<Integer> arguments =
        aggregate.calls().stream()
            .flatMapToInt(call -> call.argument().stream())
            .distinct()
            .boxed()
            .toList();
    List<Integer> kept = concat(concat(keys, List.of(end)), arguments);
    Plan laidOut = Projections.select(rows.plan(), concat(kept, List.of(rows.width())));
    Plan.Aggregate plain =
        new Plan.Aggregate(
            Projections.select(rows.plan(), kept),
            range(0, keys.size() + 1),
            keys.size(),
            aggregate.calls().stream().map(call -> call.over(kept::lastIndexOf)).toList());
    return rerun(plain, updating(laidOut), keys.size() + 1, keys.size(), untilWindowEnd());
  }

  /** Takes a step with no updating form, whose input is laid out as its operator needs it. */
  private Changes rerun(Plan.Unary plan, Changes input, int keyCount, int time, Grace grace) {
    Plan alone = plan.withInputs(List.of(new Plan.Constant(plan.input().schema(), List.of())));
    List<Step> steps =
        StageCutter.cut(alone, Optional.empty()).stream()
            .flatMap(stage -> stage.steps().stream())
            .toList();
    Plan rows = input.withKinds();
    Step rerun = new Step.Rerun(rows.schema(), keyCount, time, grace, steps, plan.schema());
    return updating(new Plan.Revised(rows, Optional.empty(), keyCount, rerun, schemaOf(plan)));
  }

  private Grace untilWindowEnd() {
    return new Grace(0, latenessMicros);
  }

  private Schema schemaOf(Plan plan) {
    return new Plan.Corrected(plan, latenessMicros).schema();
  }

  /** One that reads the clock could not take back the row that it gave. */
  private static boolean isStateless(Plan plan) {
    if (Calculations.of(plan).stream().anyMatch(Calculations::isFleeting)) {
      return false;
    }
    return plan instanceof Plan.Project
        || plan instanceof Plan.Filter
        || plan instanceof Plan.Shared
        || plan instanceof Plan.Union
        || plan instanceof Plan.Repeat
        || plan instanceof Plan.AssignWindows;
  }

  /** It gives each pair as it is found, so a late row only adds to its result. */
  private static boolean isInnerWindowJoin(Plan plan) {
    return plan instanceof Plan.Join join && join.kind() == JoinKind.INNER && isPerWindow(plan);
  }

  private static boolean isPerWindow(Plan plan) {
    return (plan instanceof Plan.Aggregate aggregate && !aggregate.spansAllTime())
        || (plan instanceof Plan.Join join && join.bound() instanceof JoinBound.SameWindow)
        || (plan instanceof Plan.Sequence sequence
            && sequence.sequencing().extent() == Sequencing.Extent.WINDOW);
  }

  /** A session's rows come only once it is final. */
  private static boolean isOverSessions(Plan plan) {
    return (plan instanceof Plan.Sequence sequence && sequence.walk() instanceof Walk.Sessions)
        || ((isStateless(plan) || isPerWindow(plan))
            && plan.inputs().stream().allMatch(Corrections::isOverSessions));
  }

  private static Changes updating(Plan plan) {
    return new Changes(plan, Nature.UPDATING);
  }
}
