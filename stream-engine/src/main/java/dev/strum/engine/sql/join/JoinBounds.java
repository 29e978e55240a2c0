package dev.strum.engine.sql.join;

import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.ScalarFunction;
import dev.strum.engine.plan.JoinBound;
import dev.strum.engine.sql.expression.SpanBinder;
import dev.strum.engine.sql.function.Span;
import dev.strum.engine.sql.relation.ShiftedTime;
import dev.strum.engine.sql.relation.TimeRole;
import dev.strum.engine.sql.relation.TimeRole.Part;
import dev.strum.engine.sql.syntax.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlNode;

/** Finds among a join's conditions those that keep its matches close in time. */
final class JoinBounds {
  /**
   * A bound, and the conditions that it does not already ensure.
   *
   * @param bound is between the two times, which are yet to be given columns
   */
  record Found(
      JoinBound bound,
      Expression leftTime,
      Expression rightTime,
      List<Expression> otherConditions) {}

  /**
   * What one condition says of a right time minus a left time. An open end is the least or greatest
   * long.
   */
  private record Range(
      Expression condition, Expression left, Expression right, long lowerMicros, long upperMicros) {
    boolean isEquality() {
      return lowerMicros == 0 && upperMicros == 0;
    }

    /** The same statement about two times that lie at fixed spans from these. */
    Range moved(ShiftedTime newLeft, ShiftedTime newRight) {
      long micros = newRight.shiftMicros() - newLeft.shiftMicros();
      return new Range(
          condition,
          newLeft.time(),
          newRight.time(),
          lowerMicros == Long.MIN_VALUE ? lowerMicros : lowerMicros - micros,
          upperMicros == Long.MAX_VALUE ? upperMicros : upperMicros - micros);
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
    if (equatesUnlikeWindows()) {
      return Optional.empty();
    }
    return sameWindow().or(this::interval);
  }

  /** What to say of a join of unlike windows, should it have to keep live rows for ever. */
  Optional<Refusal> refuseUnlikeWindows(SqlNode join) {
    return equatesUnlikeWindows()
        ? Optional.of(
            Refusal.invalid(
                join,
                "a window join needs the same windows on both sides, and these differ in size, slide or offset"))
        : Optional.empty();
  }

  /** In equal windows, any one column of the window decides the other two. */
  private Optional<Found> sameWindow() {
    List<Range> equalities = ranges.stream().filter(this::equatesWindows).toList();
    // Only the equality itself keeps a row whose window column was padded from matching.
    List<Range> ensured =
        equalities.stream()
            .filter(range -> !isPadded(left, range.left()) && !isPadded(right, range.right()))
            .toList();
    return equalities.stream()
        .findFirst()
        .map(
            range ->
                new Found(
                    new JoinBound.SameWindow(0, 0),
                    left.windowColumn(range.left(), Part.END),
                    right.windowColumn(range.right(), Part.END),
                    without(ensured)));
  }

  private boolean equatesWindows(Range range) {
    TimeRole role = left.role(range.left()).whereKnown();
    return range.isEquality()
        && role instanceof TimeRole.OfWindow
        && role.equals(right.role(range.right()).whereKnown());
  }

  /** Such a join is surely a slip: its windows never meet, or only now and then. */
  private boolean equatesUnlikeWindows() {
    return Stream.of(Part.START, Part.END)
        .allMatch(
            part ->
                ranges.stream()
                    .anyMatch(
                        range ->
                            range.isEquality()
                                && !equatesWindows(range)
                                && left.role(range.left()).whereKnown().is(part)
                                && right.role(range.right()).whereKnown().is(part)));
  }

  private static boolean isPadded(JoinInput side, Expression time) {
    return side.role(time) instanceof TimeRole.Padded;
  }

  private Optional<Found> interval() {
    List<Range> timed =
        ranges.stream().flatMap(range -> betweenEventTimes(range).stream()).toList();
    return timed.stream().flatMap(seed -> interval(seed, timed).stream()).findFirst();
  }

  /** The interval that all conditions on the same two times as {@code seed} make together. */
  private Optional<Found> interval(Range seed, List<Range> timed) {
    List<Range> same =
        timed.stream()
            .filter(range -> range.left().equals(seed.left()) && range.right().equals(seed.right()))
            .toList();
    long lower = same.stream().mapToLong(Range::lowerMicros).max().orElseThrow();
    long upper = same.stream().mapToLong(Range::upperMicros).min().orElseThrow();
    if (lower == Long.MIN_VALUE || upper == Long.MAX_VALUE) {
      return Optional.empty();
    }
    // An empty interval matches nothing, which its conditions see to under any bound.
    return Optional.of(
        lower > upper
            ? new Found(new JoinBound.Interval(0, 0, 0, 0), seed.left(), seed.right(), conditions)
            : new Found(
                new JoinBound.Interval(0, 0, lower, upper),
                seed.left(),
                seed.right(),
                without(same)));
  }

  private Optional<Range> betweenEventTimes(Range range) {
    return asEventTime(left, range.left())
        .flatMap(one -> asEventTime(right, range.right()).map(other -> range.moved(one, other)));
  }

  /** A time as an event time plus a span. A window's bounds lie at fixed spans from window_time. */
  private static Optional<ShiftedTime> asEventTime(JoinInput side, Expression time) {
    TimeRole role = side.role(time).whereKnown();
    if (role instanceof TimeRole.OfWindow column) {
      long micros = column.microsTo(Part.TIME);
      Expression windowTime =
          isPadded(side, time)
              ? new ShiftedTime(time, micros).expression()
              : side.windowColumn(time, Part.TIME);
      return Optional.of(new ShiftedTime(windowTime, -micros));
    }
    return role.isEventTime() ? Optional.of(new ShiftedTime(time, 0)) : Optional.empty();
  }

  private List<Expression> without(List<Range> ensured) {
    List<Expression> rest = new ArrayList<>(conditions);
    ensured.forEach(range -> rest.remove(range.condition()));
    return rest;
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
      return Optional.of(new Range(comparison, other.get().time(), one.get().time(), lower, upper));
    }
    if (left.gives(first) && right.gives(second)) {
      return Optional.of(
          new Range(
              comparison,
              one.get().time(),
              other.get().time(),
              upper == Long.MAX_VALUE ? Long.MIN_VALUE : -upper,
              lower == Long.MIN_VALUE ? Long.MAX_VALUE : -lower));
    }
    return Optional.empty();
  }
}
