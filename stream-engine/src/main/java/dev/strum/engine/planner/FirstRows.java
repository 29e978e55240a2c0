package dev.strum.engine.planner;

import dev.strum.columns.expression.Expression;
import dev.strum.engine.plan.OverCall;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Sequencing;
import dev.strum.engine.plan.Walk;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Tells a sequence that only its first places are wanted, so that it need not hold all its rows.
 */
public final class FirstRows {
  private static final OverCall ROW_NUMBER = new OverCall.Place(OverCall.Ranking.ROW_NUMBER);
  private static final Walk NUMBERING = new Walk.Over(List.of(ROW_NUMBER));
  private static final Set<OverCall> PLACES =
      Set.of(ROW_NUMBER, new OverCall.Place(OverCall.Ranking.RANK));

  /**
   * The step under some filters and projections, and a condition on their rows as one on its own.
   */
  record Beneath(Plan step, Expression condition) {}

  private FirstRows() {}

  /** Whether a step numbers all of each key's rows, and does nothing else. */
  public static boolean isNumbering(Plan.Sequence sequence) {
    return sequence.sequencing().extent() == Sequencing.Extent.ALL_TIME
        && sequence.walk().equals(NUMBERING);
  }

  /** Whether a step numbers the rows of each key and window, and only the first are wanted. */
  static boolean isWindowTop(Plan.Sequence sequence) {
    return sequence.sequencing().extent() == Sequencing.Extent.WINDOW
        && sequence.sequencing().needed() != Plan.Limit.ALL
        && sequence.walk().equals(NUMBERING);
  }

  /** Whether a step numbers rows as time passes, and only each key's first is wanted. */
  static boolean dropsDuplicates(Plan.Sequence sequence) {
    return !sequence.sequencing().isWhole()
        && sequence.sequencing().needed() == 1
        && sequence.walk().equals(NUMBERING);
  }

  /** The step beneath some rows whose places a condition on them bounds, if there is one. */
  public static Optional<Plan> boundedBy(Plan rows, Expression condition) {
    Beneath beneath = beneath(rows, condition);
    return needed(beneath) == Plan.Limit.ALL ? Optional.empty() : Optional.of(beneath.step);
  }

  static Plan rewrite(Plan plan) {
    if (!(plan instanceof Plan.Filter filter)) {
      return plan;
    }
    long needed = needed(beneath(filter.input(), filter.condition()));
    return needed == Plan.Limit.ALL ? plan : needing(plan, needed);
  }

  /** A column that a projection computes bounds nothing, and so is taken for NULL. */
  static Beneath beneath(Plan rows, Expression condition) {
    if (rows instanceof Plan.Project project) {
      return beneath(
          project.input(),
          condition.substitute(
              column ->
                  project.expressions().get(column.index()) instanceof Expression.Reference picked
                      ? picked
                      : new Expression.Literal(null, column.type())));
    }
    return rows instanceof Plan.Filter filter
        ? beneath(filter.input(), condition)
        : new Beneath(rows, condition);
  }

  private static long needed(Beneath beneath) {
    if (beneath.step instanceof Plan.Sequence sequence
        && sequence.walk() instanceof Walk.Over over
        && PLACES.containsAll(over.calls())) {
      return IntStream.range(sequence.input().schema().size(), sequence.schema().size())
          .mapToLong(place -> PlaceBounds.of(beneath.condition, sequence.column(place)))
          .min()
          .orElseThrow();
    }
    return Plan.Limit.ALL;
  }

  private static Plan needing(Plan plan, long places) {
    if (plan instanceof Plan.Sequence sequence) {
      Sequencing sequencing = sequence.sequencing();
      return new Plan.Sequence(
          sequence.input(),
          sequencing.needing(Math.min(places, sequencing.needed())),
          sequence.walk());
    }
    return plan.withInputs(List.of(needing(plan.inputs().get(0), places)));
  }
}
