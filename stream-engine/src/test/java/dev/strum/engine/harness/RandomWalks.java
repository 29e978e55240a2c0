package dev.strum.engine.harness;

import static dev.strum.engine.harness.RandomData.LEVEL;
import static dev.strum.engine.harness.RandomData.PLACE;
import static dev.strum.engine.harness.RandomData.PRICE;
import static dev.strum.engine.harness.RandomData.PULSES;
import static dev.strum.engine.harness.RandomData.SCHEMA;
import static dev.strum.engine.harness.RandomData.SENSOR;
import static dev.strum.engine.harness.RandomData.TIME;
import static dev.strum.engine.harness.RandomData.TOTAL;
import static dev.strum.engine.harness.RandomPlans.END;
import static dev.strum.engine.harness.RandomPlans.WINDOW_TIME;
import static dev.strum.engine.harness.RandomPlans.range;
import static dev.strum.engine.harness.RandomPlans.select;

import dev.strum.columns.Type;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.ScalarFunction;
import dev.strum.engine.plan.AggregateCall;
import dev.strum.engine.plan.Frame;
import dev.strum.engine.plan.OverCall;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Sequencing;
import dev.strum.engine.plan.Sequencing.Extent;
import dev.strum.engine.plan.SortKey;
import dev.strum.engine.plan.Walk;
import dev.strum.engine.plan.Window;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The {@link Plan.Sequence}s of {@link RandomPlans}. A walk's arguments are all of a stream's
 * columns.
 */
final class RandomWalks {
  private static final int WIDTH = SCHEMA.size();

  private final RandomPlans plans;
  private final Random random;
  private final boolean selective;

  RandomWalks(RandomPlans plans, Random random, boolean selective) {
    this.plans = plans;
    this.random = random;
    this.selective = selective;
  }

  /** Any walk over a stream. */
  Plan any(Plan stream) {
    return switch (random.nextInt(12)) {
      case 0 -> sessions(stream);
      case 1 -> sessionAggregate(stream);
      case 2 ->
          ofWhole(with(stream, List.of(Window.LAST_INSTANT)), List.of(), WIDTH, Extent.ALL_TIME);
      case 3, 4, 5 -> matches(stream);
      case 6 -> nearest(stream, random.nextBoolean());
      case 7 -> fill(stream);
      case 8 -> silence(stream);
      default -> over(stream, byTime(), true);
    };
  }

  /** A walk that leaves a stream. */
  Plan stream(Plan stream) {
    return switch (random.nextInt(7)) {
      case 0 -> withTime(sessions(stream), WINDOW_TIME);
      case 1 -> withTime(fill(stream), WIDTH);
      case 2 -> withTime(silence(stream), WIDTH);
      case 3 -> withTime(nearest(stream, false), TIME);
      case 4 -> withTime(matchesInTime(stream), TIME);
      default -> smoothed(stream);
    };
  }

  private static Plan withTime(Plan plan, int time) {
    return select(plan, List.of(SENSOR, PLACE, time, LEVEL, PULSES, PRICE, TOTAL));
  }

  private Plan smoothed(Plan stream) {
    Sequencing sequencing = byTime();
    Frame frame = frame(sequencing, false);
    List<OverCall> calls =
        List.of(
            value(PLACE, frame(sequencing, false)),
            new OverCall.Summary(RandomPlans.call(AggregateCall.Function.SUM, LEVEL, false), frame),
            new OverCall.Summary(
                RandomPlans.call(AggregateCall.Function.MAX, PULSES, false), frame));
    return select(
        new Plan.Sequence(stream, sequencing, new Walk.Over(calls)),
        List.of(SENSOR, WIDTH, TIME, WIDTH + 1, WIDTH + 2, PRICE, TOTAL));
  }

  /** A walk whose answer lies in a row that is older than any other that it needs. */
  Plan firstValues(Plan stream) {
    Frame sinceEver = new Frame(false, Frame.UNBOUNDED_PRECEDING, 0);
    OverCall first = new OverCall.Value(PULSES, false, false, sinceEver, SCHEMA.field(PULSES));
    return new Plan.Sequence(
        stream, sequencing(List.of(SENSOR), List.of()), new Walk.Over(List.of(first)));
  }

  /** Functions or first places within each window. */
  Plan ofWindows(Plan windowed) {
    return ofWhole(windowed, List.of(END), WINDOW_TIME, Extent.WINDOW);
  }

  /** The first rows of each key and window, with their numbers. */
  Plan topOfWindows(Plan windowed) {
    return first(
        windowed, whole(List.of(END), WINDOW_TIME, Extent.WINDOW), OverCall.Ranking.ROW_NUMBER);
  }

  private Plan ofWhole(Plan input, List<Integer> windowKeys, int time, Extent extent) {
    Sequencing sequencing = whole(windowKeys, time, extent);
    return random.nextBoolean()
        ? over(input, sequencing, true)
        : first(input, sequencing, plans.pick(List.of(OverCall.Ranking.values())));
  }

  private Sequencing whole(List<Integer> windowKeys, int time, Extent extent) {
    List<Integer> keys = keys();
    keys.addAll(windowKeys);
    return new Sequencing(
        keys, time, extent, order(), random.nextBoolean(), List.of(), range(WIDTH), Plan.Limit.ALL);
  }

  private Plan first(Plan input, Sequencing sequencing, OverCall.Ranking ranking) {
    Plan ranked =
        new Plan.Sequence(input, sequencing, new Walk.Over(List.of(new OverCall.Place(ranking))));
    return new Plan.Filter(
        ranked,
        Expression.call(
            ScalarFunction.LESS_OR_EQUAL,
            Type.BOOLEAN,
            ranked.column(input.schema().size()),
            new Expression.Literal(random.nextLong(1, 4), Type.BIGINT)));
  }

  private static Plan with(Plan stream, List<Expression> more) {
    List<Expression> columns = new ArrayList<>(range(WIDTH).stream().map(stream::column).toList());
    columns.addAll(more);
    return new Plan.Project(
        stream,
        columns,
        Stream.concat(SCHEMA.names().stream(), more.stream().map(each -> "more")).toList());
  }

  /** A stream with some further columns, each TRUE for a share of the rows and never NULL. */
  private Plan withTruths(Plan stream, int count) {
    Supplier<Expression> truth =
        () ->
            Expression.call(
                ScalarFunction.IS_TRUE,
                Type.BOOLEAN,
                Expression.call(
                    plans.pick(List.of(ScalarFunction.LESS, ScalarFunction.GREATER)),
                    Type.BOOLEAN,
                    stream.column(PULSES),
                    new Expression.Literal(random.nextLong(-1000, 1000), Type.BIGINT)));
    return with(stream, Stream.generate(truth).limit(count).toList());
  }

  private Plan.Sequence matches(Plan stream) {
    return new Plan.Sequence(
        withTruths(stream, RandomMatches.VARIABLES),
        byTime().withArguments(range(WIDTH + RandomMatches.VARIABLES)),
        new RandomMatches(plans, random).match());
  }

  private Plan matchesInTime(Plan stream) {
    Plan.Sequence plan = matches(stream);
    return ((Walk.Match) plan.walk()).withinMicros().isPresent() ? plan : matchesInTime(stream);
  }

  private Plan nearest(Plan stream, boolean looksAhead) {
    return new Plan.Sequence(
        withTruths(stream, 1),
        byTime().withArguments(List.of(WIDTH, PLACE, TIME)),
        new Walk.Nearest(
            looksAhead, random.nextBoolean(), List.of(SCHEMA.field(PLACE), SCHEMA.field(TIME))));
  }

  private Plan fill(Plan stream) {
    boolean linear = random.nextBoolean();
    return new Plan.Sequence(
        stream,
        byTime().withArguments(List.of(LEVEL)),
        new Walk.Fill(
            1000L * random.nextInt(1, 5),
            1000L * random.nextInt(1, 9),
            linear,
            linear ? List.of(SCHEMA.field(LEVEL)) : List.of()));
  }

  private Plan silence(Plan stream) {
    return new Plan.Sequence(
        stream,
        byTime(),
        new Walk.Silence(1000L * random.nextInt(1, 9), SCHEMA.field(TIME).type()));
  }

  private Plan sessions(Plan stream) {
    return new Plan.Sequence(
        stream,
        sequencing(keys(), List.of()),
        new Walk.Sessions(1000L * random.nextInt(1, 9), Optional.empty()));
  }

  private Plan sessionAggregate(Plan stream) {
    Plan.Sequence sessions = (Plan.Sequence) sessions(stream);
    List<Integer> keys = new ArrayList<>(sessions.sequencing().keys());
    keys.addAll(List.of(WIDTH, END));
    return random.nextInt(4) == 0
        ? plans.aggregate(sessions, plans.someCallsOfGroups())
        : new Plan.Aggregate(sessions, keys, END, plans.someCallsOfGroups());
  }

  private Plan over(Plan input, Sequencing sequencing, boolean mayLookAhead) {
    List<Frame> frames = List.of(frame(sequencing, mayLookAhead), frame(sequencing, mayLookAhead));
    List<OverCall> calls = new ArrayList<>();
    for (AggregateCall call : plans.someCalls()) {
      Frame frame = plans.pick(frames);
      boolean isAllowed = !call.distinct() || call.function() == AggregateCall.Function.COUNT;
      calls.add(
          switch (isAllowed ? random.nextInt(12) : 0) {
            case 0, 1, 2 -> value(random.nextInt(WIDTH), frame);
            case 3 -> new OverCall.Place(plans.pick(List.of(OverCall.Ranking.values())));
            case 4 ->
                new OverCall.MovingAverage(
                    LEVEL,
                    sequencing.isWhole() || random.nextBoolean()
                        ? OptionalInt.empty()
                        : OptionalInt.of(TIME),
                    -0.001);
            case 5 ->
                new OverCall.Summary(
                    random.nextBoolean()
                        ? RandomPlans.call(AggregateCall.Function.COUNT, PLACE, true)
                        : RandomPlans.call(
                            plans.pick(
                                List.of(AggregateCall.Function.SUM, AggregateCall.Function.AVG)),
                            plans.pick(List.of(LEVEL, PULSES, PRICE)),
                            true),
                    frame);
            default -> new OverCall.Summary(call, frame);
          });
    }
    return new Plan.Sequence(input, sequencing, new Walk.Over(calls));
  }

  private OverCall value(int column, Frame frame) {
    if (random.nextInt(3) == 0) {
      return new OverCall.NthValue(
          column, random.nextInt(1, 5), random.nextBoolean(), frame, SCHEMA.field(column));
    }
    return new OverCall.Value(
        column, random.nextBoolean(), random.nextBoolean(), frame, SCHEMA.field(column));
  }

  private Frame frame(Sequencing sequencing, boolean mayLookAhead) {
    boolean byRange = random.nextBoolean();
    List<SortKey> order = sequencing.order();
    boolean byPulses = sequencing.isWhole() && order.size() == 1 && order.get(0).column() == PULSES;
    long unit = !byRange ? 1 : byPulses ? 100 : order.isEmpty() && !sequencing.isWhole() ? 2000 : 0;
    boolean looksAhead = mayLookAhead && (sequencing.isWhole() || !byRange);
    long to = random.nextBoolean() ? 0 : unit * random.nextInt(-2, looksAhead ? 4 : 1);
    return new Frame(
        byRange,
        random.nextInt(3) == 0 ? Frame.UNBOUNDED_PRECEDING : to - unit * random.nextInt(7),
        sequencing.isWhole() && random.nextInt(4) == 0 ? Frame.UNBOUNDED_FOLLOWING : to);
  }

  private Sequencing byTime() {
    return sequencing(keys(), random.nextInt(4) == 0 ? order() : List.of());
  }

  private static Sequencing sequencing(List<Integer> keys, List<SortKey> order) {
    return new Sequencing(
        keys, TIME, Extent.EVENT_TIME, order, false, List.of(), range(WIDTH), Plan.Limit.ALL);
  }

  /** The reference takes the square of a key's rows, so a large input needs many keys. */
  private List<Integer> keys() {
    List<Integer> keys =
        plans.some(random.nextBoolean() ? List.of(PLACE) : List.of(SENSOR, PLACE, LEVEL));
    if (selective) {
      keys.add(PRICE);
    }
    return keys;
  }

  private List<SortKey> order() {
    return plans.some(List.of(PULSES, PLACE, LEVEL)).stream()
        .map(column -> new SortKey(column, random.nextBoolean(), random.nextBoolean()))
        .toList();
  }
}
