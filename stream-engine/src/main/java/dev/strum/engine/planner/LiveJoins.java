package dev.strum.engine.planner;

import dev.strum.columns.UserException;
import dev.strum.columns.expression.Expression;
import dev.strum.engine.plan.Grace;
import dev.strum.engine.plan.JoinBound;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.planner.Changes.Nature;
import java.util.List;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** Fits a join without a bound in time, or a lookup, to inputs that do not both end. */
public final class LiveJoins {
  private LiveJoins() {}

  static boolean takes(Plan.Join join) {
    return join.bound() instanceof JoinBound.AllTime || join.bound() instanceof JoinBound.Lookup;
  }

  static Changes of(Plan.Join join, Changes left, Changes right) {
    if (join.bound() instanceof JoinBound.Lookup lookup) {
      return lookUp(join, lookup, left, right);
    }
    return endless(join, left, right, Optional.empty());
  }

  /** A window join whose results are corrected, as one that has its window for a further key. */
  static Changes ofWindows(Plan.Join join, Changes left, Changes right, Grace grace) {
    JoinBound ends = join.bound();
    Plan.Join keyed =
        new Plan.Join(
            join.left(),
            join.right(),
            join.kind(),
            Projections.concat(join.leftKeys(), List.of(ends.leftTime())),
            Projections.concat(join.rightKeys(), List.of(ends.rightTime())),
            ends,
            join.condition());
    return endless(keyed, left, right, Optional.of(grace));
  }

  private static Changes endless(
      Plan.Join join, Changes left, Changes right, Optional<Grace> grace) {
    JoinBound times = join.bound();
    var endless =
        new JoinBound.Endless(
            times.leftTime(),
            times.rightTime(),
            left.isUpdating(),
            right.isUpdating(),
            Optional.empty(),
            grace);
    return endless.givesUpdates(join.kind())
        ? new Changes(
            joined(
                join,
                left.withKinds(),
                right.withKinds(),
                endless.between(left.width(), right.width())),
            Nature.UPDATING)
        : new Changes(joined(join, left.plan(), right.plan(), endless), Nature.APPENDING);
  }

  /** A join whose left side has gained last columns, which the result then has last too. */
  public static Plan widened(Plan.Join join, Plan left) {
    return joined(join, left, join.right(), join.bound());
  }

  private static Changes lookUp(
      Plan.Join join, JoinBound.Lookup lookup, Changes rows, Changes reference) {
    if (rows.isUpdating() && reference.nature() != Nature.BOUNDED) {
      throw new UserException(
          UserException.Category.UNSUPPORTED,
          "updating rows cannot be looked up in a stream, since a row and its retraction might find different ones. Use a join without FOR SYSTEM_TIME AS OF");
    }
    JoinBound bound =
        reference.isUpdating()
            ? new JoinBound.Lookup(
                lookup.leftTime(), reference.width(), JoinBound.Reference.STANDING_ROWS)
            : lookup;
    return new Changes(joined(join, rows.plan(), reference.plan(), bound), rows.nature());
  }

  /** A join over inputs that may each have gained a column of kinds. The left one's goes last. */
  private static Plan joined(Plan.Join join, Plan left, Plan right, JoinBound bound) {
    int leftWidth = join.left().schema().size();
    int gained = left.schema().size() - leftWidth;
    IntUnaryOperator moved = column -> column < leftWidth ? column : column + gained;
    Optional<Expression> condition =
        join.condition()
            .map(
                whole ->
                    whole.substitute(
                        column ->
                            new Expression.Reference(
                                moved.applyAsInt(column.index()), column.type())));
    IntStream columns = IntStream.range(0, join.schema().size()).map(moved);
    return Projections.select(
        new Plan.Join(
            left, right, join.kind(), join.leftKeys(), join.rightKeys(), bound, condition),
        IntStream.concat(columns, IntStream.range(leftWidth, leftWidth + gained)).boxed().toList());
  }
}
