package dev.strum.engine.sql;

import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.ScalarFunction;
import dev.strum.engine.plan.JoinBound;
import dev.strum.engine.sql.TimeRole.Part;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlNode;

/** Finds among a join's conditions those that keep its matches close in time. */
final class JoinBounds {
  /** A bound, and the conditions that it does not already ensure. */
  record Found(JoinBound bound, List<Expression> otherConditions) {}

  /**
   * What one condition says of a right time minus a left time, which go by the clause's numbers. An
   * open end is the least or greatest long.
   */
  private record Range(
      Expression condition, int left, int right, long lowerMicros, long upperMicros) {
    boolean isEquality() {
      return lowerMicros == 0 && upperMicros == 0;
    }
  }

  private final JoinInput left;
  private final JoinInput right;
  private final List<Expression> conditions;
  private final List<Range> ranges;

  JoinBounds(JoinInput left, JoinInput right, List<Expression> conditions) {
    this.left = left;
    this.right = right;
    this.conditions = conditions;
    ranges = conditions.stream().flatMap(condition -> range(condition).stream()).toList();
  }

  Optional<Found> find() {
    return sameWindow()
        .or(() -> ranges.stream().flatMap(range -> interval(range).stream()).findFirst());
  }

  /** Says why {@link #find} found nothing. */
  Refusal refuse(SqlNode join) {
    Refusal refusal = Refusal.unsupported(join, "a join without a bound in time");
    return refusal.advise(
        ranges.stream()
            .map(this::whyNoBound)
            .findFirst()
            .orElse(
                "Either equate window_start and window_end of both sides, or bound their event times with AND,"
                    + " as in: b.ts BETWEEN a.ts - INTERVAL '5' SECOND AND a.ts"));
  }

  /** In equal windows, any one column of the window decides the other two. */
  private Optional<Found> sameWindow() {
    List<Range> equalities = ranges.stream().filter(this::equatesWindows).toList();
    int leftEnd = windowEnd(left);
    int rightEnd = windowEnd(right);
    if (equalities.isEmpty() || leftEnd < 0 || rightEnd < 0) {
      return Optional.empty();
    }
    return Optional.of(new Found(new JoinBound.SameWindow(leftEnd, rightEnd), without(equalities)));
  }

  private boolean equatesWindows(Range range) {
    TimeRole role = left.role(range.left());
    return range.isEquality()
        && role instanceof TimeRole.OfWindow
        && role.equals(right.role(range.right()));
  }

  private static int windowEnd(JoinInput side) {
    List<TimeRole> roles = side.rows().roles();
    return IntStream.range(0, roles.size())
        .filter(i -> roles.get(i).is(Part.END))
        .findFirst()
        .orElse(-1);
  }

  /** The interval that all conditions on the same two columns as {@code seed} make together. */
  private Optional<Found> interval(Range seed) {
    List<Range> same =
        ranges.stream()
            .filter(range -> range.left() == seed.left() && range.right() == seed.right())
            .toList();
    long lower = same.stream().mapToLong(Range::lowerMicros).max().orElseThrow();
    long upper = same.stream().mapToLong(Range::upperMicros).min().orElseThrow();
    if (!left.role(seed.left()).isEventTime()
        || !right.role(seed.right()).isEventTime()
        || lower == Long.MIN_VALUE
        || upper == Long.MAX_VALUE) {
      return Optional.empty();
    }
    int leftTime = left.numbers().indexOf(seed.left());
    int rightTime = right.numbers().indexOf(seed.right());
    // An empty interval matches nothing, which its conditions see to under any bound.
    return Optional.of(
        lower > upper
            ? new Found(new JoinBound.Interval(leftTime, rightTime, 0, 0), conditions)
            : new Found(new JoinBound.Interval(leftTime, rightTime, lower, upper), without(same)));
  }

  private List<Expression> without(List<Range> ensured) {
    List<Expression> rest = new ArrayList<>(conditions);
    ensured.forEach(range -> rest.remove(range.condition()));
    return rest;
  }

  private String whyNoBound(Range range) {
    TimeRole leftRole = left.role(range.left());
    TimeRole rightRole = right.role(range.right());
    if (equatesWindows(range)) {
      return "A window join needs window_end among the columns of both sides";
    }
    if (range.isEquality()
        && leftRole instanceof TimeRole.OfWindow one
        && rightRole instanceof TimeRole.OfWindow other) {
      return one.window().equals(other.window())
          ? "A window join equates like bounds. To meet an earlier window, keep window_time on both sides and write: b.window_time = a.window_time + INTERVAL ..."
          : "A window join needs the same windows on both sides, and these differ in size, slide or offset";
    }
    if (leftRole.isEventTime() && rightRole.isEventTime()) {
      return "The two event times are bounded on one side only. Give both a lower and an upper bound, in days or shorter units";
    }
    boolean blamesLeft =
        leftRole instanceof TimeRole.None
            || (!leftRole.isEventTime() && !(rightRole instanceof TimeRole.None));
    return (blamesLeft
            ? "The left side's " + Refusal.quote(left.name(range.left()))
            : "The right side's " + Refusal.quote(right.name(range.right())))
        + " cannot bound it, because "
        + (blamesLeft ? leftRole : rightRole).whyNoEventTime();
  }

  private Optional<Range> range(Expression condition) {
    if (!(condition instanceof Expression.Call call) || call.arguments().size() != 2) {
      return Optional.empty();
    }
    Expression first = call.arguments().get(0);
    Expression second = call.arguments().get(1);
    if (second instanceof Expression.Literal span && span.value() instanceof Long micros) {
      return differenceRange(call, first, micros, 1);
    }
    if (first instanceof Expression.Literal span && span.value() instanceof Long micros) {
      return differenceRange(call, second, micros, -1);
    }
    return range(call, first, second, 0);
  }

  /** For a difference of times that is compared with a span, from the left if {@code sign} is 1. */
  private Optional<Range> differenceRange(
      Expression.Call comparison, Expression difference, long micros, int sign) {
    if (difference instanceof Expression.Call call
        && call.function() == ScalarFunction.TIMESTAMP_DIFF
        && call.arguments().get(0).equals(SpanBinder.MICROSECOND)
        && Span.isInRange(micros)) {
      Expression from = call.arguments().get(1);
      Expression to = call.arguments().get(2);
      return sign > 0 ? range(comparison, to, from, micros) : range(comparison, from, to, -micros);
    }
    return Optional.empty();
  }

  /** For a comparison of {@code first} with {@code second} plus {@code extraMicros}. */
  private Optional<Range> range(
      Expression.Call comparison, Expression first, Expression second, long extraMicros) {
    Optional<ShiftedTime> one = ShiftedTime.of(first);
    Optional<ShiftedTime> other = ShiftedTime.of(second);
    if (one.isEmpty() || other.isEmpty()) {
      return Optional.empty();
    }
    // The comparison holds between (first column - second column) and this.
    long limit = other.get().shiftMicros() + extraMicros - one.get().shiftMicros();
    long lower =
        switch (comparison.function()) {
          case EQUAL, GREATER_OR_EQUAL -> limit;
          case GREATER -> limit + 1;
          default -> Long.MIN_VALUE;
        };
    long upper =
        switch (comparison.function()) {
          case EQUAL, LESS_OR_EQUAL -> limit;
          case LESS -> limit - 1;
          default -> Long.MAX_VALUE;
        };
    if (lower == Long.MIN_VALUE && upper == Long.MAX_VALUE) {
      return Optional.empty();
    }
    if (right.gives(first) && left.gives(second)) {
      return Optional.of(
          new Range(comparison, other.get().column(), one.get().column(), lower, upper));
    }
    if (left.gives(first) && right.gives(second)) {
      return Optional.of(
          new Range(
              comparison,
              one.get().column(),
              other.get().column(),
              upper == Long.MAX_VALUE ? Long.MIN_VALUE : -upper,
              lower == Long.MIN_VALUE ? Long.MAX_VALUE : -lower));
    }
    return Optional.empty();
  }
}
