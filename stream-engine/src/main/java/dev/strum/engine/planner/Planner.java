package dev.strum.engine.planner;

import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Stage;
import java.util.List;
import java.util.function.UnaryOperator;

/** Turns a plan into stages. */
public final class Planner {
  private Planner() {}

  /** Stages that give the plan's rows in no particular order. */
  public static List<Stage> stages(Plan plan) {
    return StageCutter.cut(optimize(plan), false);
  }

  /** Stages for a reader: if the rows belong to windows, they come window by window, sorted. */
  public static List<Stage> orderedStages(Plan plan) {
    return WindowOrder.withWindowEndFirst(plan)
        .map(ordered -> StageCutter.cut(optimize(ordered), true))
        .orElseGet(() -> stages(plan));
  }

  private static Plan optimize(Plan plan) {
    // What the branches of a DISTINCT aggregate share cannot be narrowed once it is shared.
    Plan narrow = ColumnPruner.prune(rewrite(plan, WindowSlicing::rewrite));
    Plan plain = rewrite(narrow, DistinctAggregates::rewrite);
    return plain.equals(narrow) ? narrow : ColumnPruner.prune(plain);
  }

  private static Plan rewrite(Plan plan, UnaryOperator<Plan> rule) {
    return rule.apply(
        plan.withInputs(plan.inputs().stream().map(input -> rewrite(input, rule)).toList()));
  }
}
