package dev.strum.engine.sql.join;

import dev.strum.columns.Type;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.ScalarFunction;
import dev.strum.engine.plan.JoinBound;
import dev.strum.engine.plan.JoinKind;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Window;
import dev.strum.engine.sql.function.Logic;
import dev.strum.engine.sql.relation.Relation;
import dev.strum.engine.sql.relation.TimeRole;
import dev.strum.engine.sql.relation.TimeRole.Side;
import dev.strum.engine.sql.relation.Waits;
import dev.strum.engine.sql.value.Conversions;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlNode;

/** Makes one join, by sorting its conditions into a bound in time, keys and the rest. */
final class Joins {
  private Joins() {}

  static JoinInput join(
      JoinInput left,
      JoinInput right,
      JoinKind kind,
      List<Expression> conditions,
      JoinTree.Site site) {
    SqlNode node = site.node();
    JoinBounds bounds = new JoinBounds(left, right, conditions);
    Waits waits = left.rows().waits().plus(right.rows().waits());
    Optional<JoinBounds.Found> found = bounds.find();
    if (found.isPresent()) {
      return join(left, right, kind, found.get(), waits, node);
    }
    for (Expression condition : kind == JoinKind.ANTI ? conditions : List.<Expression>of()) {
      Optional<Expression> equality =
          Logic.testedAsNotFalse(condition).filter(test -> keyPair(test, left, right).isPresent());
      if (equality.isPresent()) {
        List<Expression> others = new ArrayList<>(conditions);
        others.remove(condition);
        return notIn(left, right, equality.get(), others, site);
      }
    }
    if (!kind.keepsUnmatchedRight() && isReference(right, left, site)) {
      return lookUp(left, right, kind, conditions, Optional.empty(), node);
    }
    if ((kind == JoinKind.INNER || kind == JoinKind.RIGHT) && isReference(left, right, site)) {
      JoinKind mirrored = kind == JoinKind.RIGHT ? JoinKind.LEFT : kind;
      return lookUp(right, left, mirrored, conditions, Optional.empty(), node);
    }
    Waits ifUnlike =
        bounds
            .refuseUnlikeWindows(node)
            .map(
                refusal ->
                    waits.plus(left.rows().plan(), refusal).plus(right.rows().plan(), refusal))
            .orElse(waits);
    return join(
        left,
        right,
        kind,
        new JoinBounds.Found(
            new JoinBound.AllTime(0, 0), Window.LAST_INSTANT, Window.LAST_INSTANT, conditions),
        ifUnlike,
        node);
  }

  /**
   * Looks each of some rows up in a reference.
   *
   * @param version present if a key has only its latest row, by this time
   */
  static JoinInput lookUp(
      JoinInput rows,
      JoinInput reference,
      JoinKind kind,
      List<Expression> conditions,
      Optional<Expression> version,
      SqlNode node) {
    return join(
        rows,
        reference,
        kind,
        new JoinBounds.Found(
            new JoinBound.Lookup(
                0,
                0,
                version.isPresent()
                    ? JoinBound.Reference.LATEST_ROWS
                    : JoinBound.Reference.ALL_ROWS),
            Window.LAST_INSTANT,
            version.orElse(Window.LAST_INSTANT),
            conditions),
        rows.rows().waits().plus(reference.rows().waits()),
        node);
  }

  /** A fixed side is a reference to live rows, and one with no time to rows that have one. */
  private static boolean isReference(JoinInput side, JoinInput other, JoinTree.Site site) {
    return isFixed(side, site) && (!isFixed(other, site) || (hasTime(other) && !hasTime(side)));
  }

  private static boolean isFixed(JoinInput side, JoinTree.Site site) {
    return side.rows().plan().tables().stream().allMatch(site.isFixed());
  }

  private static boolean hasTime(JoinInput side) {
    return !side.rows().roles().stream().allMatch(TimeRole.None.class::isInstance);
  }

  /**
   * NOT IN as three joins that each rule out one kind of match: an equal value, a NULL on the
   * right, and a NULL on the left. As one it would have no key, and would try every pair of rows.
   */
  private static JoinInput notIn(
      JoinInput left,
      JoinInput right,
      Expression equality,
      List<Expression> others,
      JoinTree.Site site) {
    List<Expression> isNull =
        keyPair(equality, left, right).orElseThrow().stream()
            .map(value -> Expression.call(ScalarFunction.IS_NULL, Type.BOOLEAN, value))
            .toList();
    JoinInput rows = join(left, right, JoinKind.ANTI, with(others, equality), site);
    rows = join(rows, right.filter(List.of(isNull.get(1))), JoinKind.ANTI, others, site);
    return join(rows, right, JoinKind.ANTI, with(others, isNull.get(0)), site);
  }

  private static List<Expression> with(List<Expression> conditions, Expression another) {
    return Stream.concat(conditions.stream(), Stream.of(another)).toList();
  }

  private static JoinInput join(
      JoinInput left,
      JoinInput right,
      JoinKind kind,
      JoinBounds.Found found,
      Waits waits,
      SqlNode node) {
    List<Expression> leftKeys = new ArrayList<>();
    List<Expression> rightKeys = new ArrayList<>();
    List<Expression> rest = new ArrayList<>();
    for (Expression condition :
        found.otherConditions().stream()
            .flatMap(each -> Logic.asEqualities(each).stream())
            .toList()) {
      Optional<List<Expression>> pair = keyPair(condition, left, right);
      if (pair.isPresent()) {
        Type type = Conversions.commonType(pair.get(), List.of(node, node), "a join's key");
        leftKeys.add(Conversions.convert(pair.get().get(0), type, node));
        rightKeys.add(Conversions.convert(pair.get().get(1), type, node));
      } else {
        rest.add(condition);
      }
    }
    leftKeys.add(found.leftTime());
    rightKeys.add(found.rightTime());
    List<Integer> leftColumns = new ArrayList<>();
    List<Integer> rightColumns = new ArrayList<>();
    JoinInput keyedLeft = left.withKeys(leftKeys, leftColumns);
    JoinInput keyedRight = right.withKeys(rightKeys, rightColumns);
    List<Integer> numbers = new ArrayList<>(keyedLeft.numbers());
    numbers.addAll(keyedRight.numbers());
    int keyCount = leftKeys.size() - 1;
    JoinBound bound = found.bound().between(leftColumns.get(keyCount), rightColumns.get(keyCount));
    Plan plan =
        new Plan.Join(
            keyedLeft.rows().plan(),
            keyedRight.rows().plan(),
            kind,
            List.copyOf(leftColumns.subList(0, keyCount)),
            List.copyOf(rightColumns.subList(0, keyCount)),
            bound,
            rest.isEmpty() ? Optional.empty() : Optional.of(Logic.and(rest).over(numbers)));
    List<TimeRole> roles =
        rolesAfter(keyedLeft, bound, bound.leftTime(), Side.LEFT, kind.keepsUnmatchedRight());
    if (kind.givesPairs()) {
      roles.addAll(
          rolesAfter(keyedRight, bound, bound.rightTime(), Side.RIGHT, kind.keepsUnmatchedLeft()));
    }
    return new JoinInput(new Relation(plan, roles, waits), numbers.subList(0, roles.size()));
  }

  /** The left side's and then the right side's half of an equality between the two. */
  static Optional<List<Expression>> keyPair(Expression condition, JoinInput left, JoinInput right) {
    if (condition instanceof Expression.Call call && call.function() == ScalarFunction.EQUAL) {
      Expression first = call.arguments().get(0);
      Expression second = call.arguments().get(1);
      if (left.gives(first) && right.gives(second)) {
        return Optional.of(List.of(first, second));
      }
      if (left.gives(second) && right.gives(first)) {
        return Optional.of(List.of(second, first));
      }
    }
    return Optional.empty();
  }

  private static List<TimeRole> rolesAfter(
      JoinInput input, JoinBound bound, int time, Side side, boolean isPadded) {
    if (bound instanceof JoinBound.Lookup) {
      return new ArrayList<>(
          side == Side.LEFT
              ? input.rows().roles()
              : input.rows().rolesLost("it is from a table that rows are looked up in"));
    }
    List<TimeRole> roles = new ArrayList<>();
    for (TimeRole before : input.rows().roles()) {
      // A window join leaves two of each column of its window, and they are equal.
      boolean isBound =
          roles.size() == time
              || (before instanceof TimeRole.OfWindow
                  && before.equals(input.rows().roles().get(time)));
      TimeRole role = roleAfter(before.whereKnown(), bound, isBound);
      if (role instanceof TimeRole.None) {
        roles.add(role);
      } else if (before instanceof TimeRole.Padded) {
        roles.add(new TimeRole.Padded(role, Side.EARLIER));
      } else {
        roles.add(isPadded ? new TimeRole.Padded(role, side) : role);
      }
    }
    return roles;
  }

  private static TimeRole roleAfter(TimeRole role, JoinBound bound, boolean isBound) {
    if (bound instanceof JoinBound.AllTime) {
      return role.lost("a join without a bound in time gives its rows in no order of time");
    }
    if (bound instanceof JoinBound.SameWindow) {
      return role instanceof TimeRole.OfWindow
          ? role
          : role.lost("a window join held it back until its window closed. Use window_time");
    }
    return isBound && role.isEventTime()
        ? new TimeRole.EventTime()
        : role.lost("an interval join keeps only the two times that bound it");
  }
}
