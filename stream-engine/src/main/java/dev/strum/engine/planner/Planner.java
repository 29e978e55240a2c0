package dev.strum.engine.planner;

import dev.strum.columns.RowKind;
import dev.strum.engine.plan.JoinBound;
import dev.strum.engine.plan.Lifetime;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Stage;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Turns a plan into stages. */
public final class Planner {
  private static final List<UnaryOperator<Plan>> SEQUENCE_RULES =
      List.of(SessionAggregates::rewrite, FirstRows::rewrite, Ties::rewrite);

  private Planner() {}

  /** Stages that give the plan's rows in no particular order. */
  public static List<Stage> stages(Plan plan) {
    return stages(plan, Optional.empty());
  }

  /** The same, with a lifetime for the state that would otherwise grow without bound. */
  public static List<Stage> stages(Plan plan, Optional<Lifetime> lifetime) {
    Plan sequenced = rewrite(rewrite(plan, Planner::readReferenceApart), Planner::orderUnderLimit);

    for (UnaryOperator<Plan> rule : SEQUENCE_RULES) {
      sequenced = rewrite(sequenced, rule);
    }
    // What the branches of a DISTINCT aggregate share cannot be narrowed once it is shared.
    Plan narrow = ColumnPruner.prune(rewrite(sequenced, WindowSlicing::rewrite));
    Plan plain = rewrite(rewrite(narrow, SemiJoins::rewrite), DistinctAggregates::rewrite);
    Plan pruned = plain.equals(narrow) ? narrow : ColumnPruner.prune(plain);
    Plan corrected = rewrite(pruned, Corrections::rewrite);
    return StageCutter.cut(
        corrected.equals(pruned) ? pruned : ColumnPruner.prune(corrected), lifetime);
  }

  /** Stages for a reader: if the rows belong to windows, they come window by window, sorted. */
  public static List<Stage> orderedStages(Plan plan) {
    return orderedStages(plan, Optional.empty());
  }

  /** The same, with a lifetime for the state that would otherwise grow without bound. */
  public static List<Stage> orderedStages(Plan plan, Optional<Lifetime> lifetime) {
    return stages(RowKind.endsWithKinds(plan.schema()) ? plan : WindowOrder.of(plan), lifetime);
  }

  /** The rows with their position in their one source as a further column, if they have one. */
  public static Plan withPosition(Plan plan) {
    return Ties.positioned(plan)
        .filter(wider -> wider.schema().size() == plan.schema().size() + 1)
        .orElse(plan);
  }

  /** The rows with further columns for their position among their sources, if they have one. */
  public static Plan withPositions(Plan plan) {
    return Ties.positioned(plan).orElse(plan);
  }

  public static boolean hasPositions(Plan plan) {
    return Ties.positioned(plan).isPresent();
  }

  private static Plan readReferenceApart(Plan plan) {
    if (!(plan instanceof Plan.Join join && join.bound() instanceof JoinBound.Lookup)) {
      return plan;
    }
    Plan reference =
        rewrite(
            join.right(),
            step ->
                step instanceof Plan.Scan scan
                    ? new Plan.Scan(scan.table().asReference(), scan.columns())
                    : step);
    return join.withInputs(List.of(join.left(), reference));
  }

  /** A LIMIT takes the first rows that a reader would see. */
  private static Plan orderUnderLimit(Plan plan) {
    return plan instanceof Plan.Limit limit
        ? limit.withInputs(List.of(WindowOrder.of(limit.input())))
        : plan;
  }

  private static Plan rewrite(Plan plan, UnaryOperator<Plan> rule) {
    return rule.apply(
        plan.withInputs(plan.inputs().stream().map(input -> rewrite(input, rule)).toList()));
  }
}
