package dev.strum.engine.sql.aggregate;

import dev.strum.columns.Type;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.ScalarFunction;
import dev.strum.engine.plan.AggregateCall;
import dev.strum.engine.plan.Frame;
import dev.strum.engine.plan.OverCall;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.planner.Planner;
import dev.strum.engine.sql.expression.ExpressionBinder;
import dev.strum.engine.sql.expression.Modified;
import dev.strum.engine.sql.expression.SpanBinder;
import dev.strum.engine.sql.function.Functions;
import dev.strum.engine.sql.function.Logic;
import dev.strum.engine.sql.function.NestedValues;
import dev.strum.engine.sql.relation.ProcessingTime;
import dev.strum.engine.sql.relation.Relation;
import dev.strum.engine.sql.relation.TimeRole;
import dev.strum.engine.sql.relation.Waits;
import dev.strum.engine.sql.sequence.Overs;
import dev.strum.engine.sql.sequence.Sequences;
import dev.strum.engine.sql.sequence.Windowing;
import dev.strum.engine.sql.syntax.Refusal;
import dev.strum.engine.sql.value.Arguments;
import dev.strum.engine.sql.value.Conversions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlNode;
import org.jspecify.annotations.Nullable;

/**
 * The aggregates that depend on the order of a group's rows. Each is made of plain aggregates, over
 * each row's place in its source, or what an OVER tells it about the others of its group.
 */
public final class OrderedAggregates {

  private static final Expression ZERO = new Expression.Literal(0.0, Type.DOUBLE);
  private static final Frame EARLIER = Frame.rows(Frame.UNBOUNDED_PRECEDING, -1);

  private final Relation input;

  /** When each row happened, as nearly as the rows tell. */
  private final Optional<Expression> time;

  /** What the rows are put in order of. A watermark holds for the first, if it does for any. */
  private final List<Expression> times;

  private final Overs overs;
  private final Overs.Spec spec;
  private final Function<Aggregation, Expression> aggregates;

  private final boolean hasWindow;

  /** Whether only the end of the input tells that no earlier row will come. */
  private final boolean mustEnd;

  /** A call that needs the rows to be put in order first, if there is one. */
  private @Nullable SqlCall waiting;

  /** With grouping sets, rows are put in one order for all, by the keys that every set has. */
  private final boolean hasManySets;

  /** The columns that were added to give each row's place in its source, if it has one. */
  private final List<Expression> sourcePlace;

  /** Takes the way to add a plain aggregate of the columns that {@link #rows} gives. */
  OrderedAggregates(
      Relation input, List<List<Expression>> sets, Function<Aggregation, Expression> aggregates) {
    hasManySets = sets.size() > 1;
    List<Expression> keys =
        sets.get(0).stream()
            .distinct()
            .filter(key -> sets.stream().allMatch(set -> set.contains(key)))
            .toList();
    this.aggregates = aggregates;
    hasWindow = keys.stream().anyMatch(key -> input.roleOf(key) instanceof TimeRole.OfWindow);
    Optional<Expression> eventTime =
        columns(
                input,
                role -> role instanceof TimeRole.EventTime || role.equals(Windowing.IN_SESSION))
            .findFirst();
    Optional<Expression> window =
        columns(input, role -> !hasWindow && role instanceof TimeRole.OfWindow).findFirst();
    // A window in a time zone, a ranking or a join leaves a time that no watermark holds for.
    List<Expression> heldBack =
        columns(input, role -> role instanceof TimeRole.None none && none.wasEventTime()).toList();
    time = eventTime.or(() -> heldBack.stream().findFirst()).or(() -> window);
    times =
        eventTime.map(List::of).orElse(Stream.concat(window.stream(), heldBack.stream()).toList());
    mustEnd = !hasWindow && eventTime.isEmpty() && window.isEmpty();

    this.input = hasWindow ? input : withSourcePlace(input, time.isEmpty());
    sourcePlace = this.input.references().subList(input.width(), this.input.width());
    overs = new Overs(this.input.width());
    spec = new Overs.Spec(keys, times.stream().map(Sequences.Key::ascending).toList());
  }

  Expression bind(Modified function, ExpressionBinder binder) {
    SqlCall call = function.call();

    if (call.getFunctionQuantifier() != null) {
      throw Refusal.invalid(call, function.name() + " takes no DISTINCT");
    }
    if (function.name().endsWith("_VALUE")) {
      return hasWindow && !hasManySets
          ? aggregate(
              AggregateCall.Function.MIN, overs.add(spec, call, function.value(binder, Frame.ALL)))
          : outermostValue(function, binder);
    }
    if (hasManySets) {
      throw Refusal.unsupported(call, function.name() + " with grouping sets");
    }
    Arguments given = binder.arguments(function.plain().call());
    given.checkCount(1, function.name().equals("TIME_WEIGHTED_AVG") ? 2 : 1);
    Expression value = function.filtered(given.real(0), binder);
    Expression before = previous(value, call);
    if (function.name().equals("TIME_WEIGHTED_AVG")) {
      Expression height =
          given.count() > 1 && isLinear(given.nodes().get(1))
              ? half(real(ScalarFunction.ADD, before, value))
              : before;
      Expression seconds = secondsSincePrevious(value, call);
      return Expression.call(
          ScalarFunction.COALESCE,
          Type.DOUBLE,
          quotient(sum(real(ScalarFunction.MULTIPLY, height, seconds)), sum(seconds)),
          aggregate(AggregateCall.Function.AVG, value));
    }
    // A counter that falls has begun again from zero.
    Expression increase =
        sum(
            Logic.choice(
                List.of(Expression.call(ScalarFunction.LESS, Type.BOOLEAN, value, before)),
                List.of(value, real(ScalarFunction.SUBTRACT, value, before))));
    return function.name().equals("RATE")
        ? quotient(increase, sum(secondsSincePrevious(value, call)))
        : increase;
  }

  /**
   * What a group's rows rise by. A place in the source serves at once, with no wait for time. So do
   * a row's own values, which are all that a row that may be taken back can go by.
   */
  List<Expression> order(SqlCall call) {
    if (!sourcePlace.isEmpty()) {
      return Stream.concat(times.stream(), sourcePlace.stream()).toList();
    }
    // With no time at all, a list in order of values is still the list, but no value is the last.
    boolean isList = !Modified.of(call).name().endsWith("_VALUE");
    if (mustEnd && (time.isPresent() || (isList && !Planner.hasPositions(input.plan())))) {
      return Stream.concat(times.stream(), input.references().stream()).toList();
    }
    waiting = call;
    return List.of(
        overs.add(spec, call, number -> new OverCall.Place(OverCall.Ranking.ROW_NUMBER)));
  }

  /** The input, with the columns that the plain aggregates need. */
  Relation rows() {
    Relation rows = overs.apply(input, (value, node) -> value);
    Waits waits = input.waits();
    if (mustEnd && waiting != null) {
      String feature = Modified.of(waiting).name() + " of live rows that have no order";
      waits =
          waits.plus(
              input.plan(),
              Refusal.unsupported(waiting, feature)
                  .advise("Group by a window, or give the rows an event time"));
    }
    return new Relation(rows.plan(), rows.roles(), waits);
  }

  /** Whether a method of filling in between two rows is 'linear', and not 'last'. */
  public static boolean isLinear(SqlNode method) {
    if (ExpressionBinder.constant(method, "the method") instanceof String name
        && (name.equalsIgnoreCase("last") || name.equalsIgnoreCase("linear"))) {
      return name.equalsIgnoreCase("linear");
    }
    throw Refusal.invalid(method, "the method is 'last' or 'linear'");
  }

  private static Stream<Expression> columns(Relation rows, Predicate<TimeRole> hasRole) {
    return rows.references().stream().filter(column -> hasRole.test(rows.roleOf(column)));
  }

  /** Adds the columns of a place, to rows that come straight from tables that only grow. */
  private static Relation withSourcePlace(Relation rows, boolean byArrival) {
    if (!isStraightFromTables(rows.plan())) {
      return rows;
    }
    // Positions in different partitions of a stream say nothing about which row came first.
    Plan placed =
        Planner.withPositions(
            byArrival ? ProcessingTime.withLoggedArrival(rows.plan()) : rows.plan());
    List<TimeRole> roles = new ArrayList<>(rows.roles());
    roles.addAll(
        Collections.nCopies(
            placed.schema().size() - rows.width(),
            new TimeRole.None("it is a place in the source")));
    return new Relation(placed, roles, rows.waits());
  }

  private static boolean isStraightFromTables(Plan plan) {
    if (plan instanceof Plan.Scan scan) {
      return !scan.table().isChangelog();
    }
    return (plan instanceof Plan.Project
            || plan instanceof Plan.Filter
            || plan instanceof Plan.Union
            || plan instanceof Plan.Unnest)
        && plan.inputs().stream().allMatch(OrderedAggregates::isStraightFromTables);
  }

  /** FIRST_VALUE or LAST_VALUE as the least or greatest of rows, which a group can update. */
  private Expression outermostValue(Modified function, ExpressionBinder binder) {
    Arguments given = binder.arguments(function.call());
    given.checkCount(1, 1);
    List<Expression> order = order(function.call());
    Expression entry =
        NestedValues.row(
            Stream.concat(order.stream(), given.values().stream()).toList(), function.call());
    Expression counted =
        function.skipsNulls(true) ? Logic.onlyIf(Logic.isKnown(given.get(0)), entry) : entry;
    AggregateCall.Function extreme =
        function.name().equals("FIRST_VALUE")
            ? AggregateCall.Function.MIN
            : AggregateCall.Function.MAX;
    return NestedValues.field(aggregate(extreme, function.filtered(counted, binder)), order.size());
  }

  private Expression previous(Expression value, SqlCall call) {
    waiting = call;
    return overs.add(spec, call, Modified.value("previous", value, true, true, EARLIER));
  }

  /** For a row with a value, how long it is since the last one that had any. */
  private Expression secondsSincePrevious(Expression value, SqlCall call) {
    Expression rowTime =
        time.orElseThrow(
            () ->
                Refusal.invalid(
                    call, Functions.name(call) + " needs rows that have an event time"));
    Expression known = Logic.isKnown(value);
    Expression now = Logic.onlyIf(known, rowTime);
    Expression micros =
        Expression.call(
            ScalarFunction.TIMESTAMP_DIFF,
            Type.BIGINT,
            SpanBinder.MICROSECOND,
            previous(now, call),
            now);
    return real(
        ScalarFunction.DIVIDE,
        Conversions.convert(micros, Type.DOUBLE, call),
        new Expression.Literal(1e6, Type.DOUBLE));
  }

  private Expression sum(Expression value) {
    return aggregate(AggregateCall.Function.SUM, value);
  }

  private Expression aggregate(AggregateCall.Function function, Expression value) {
    return aggregates.apply(new Aggregation(function, Optional.of(value), false, value.type()));
  }

  /** NULL unless the divisor is more than zero. */
  private static Expression quotient(Expression dividend, Expression divisor) {
    return Logic.onlyIf(
        Expression.call(ScalarFunction.GREATER, Type.BOOLEAN, divisor, ZERO),
        real(ScalarFunction.DIVIDE, dividend, divisor));
  }

  private static Expression half(Expression value) {
    return real(ScalarFunction.MULTIPLY, value, new Expression.Literal(0.5, Type.DOUBLE));
  }

  private static Expression real(ScalarFunction function, Expression left, Expression right) {
    return Expression.call(function, Type.DOUBLE, left, right);
  }
}
