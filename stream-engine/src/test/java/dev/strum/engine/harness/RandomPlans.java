package dev.strum.engine.harness;

import static dev.strum.engine.harness.RandomData.LEVEL;
import static dev.strum.engine.harness.RandomData.PLACE;
import static dev.strum.engine.harness.RandomData.PRICE;
import static dev.strum.engine.harness.RandomData.PULSES;
import static dev.strum.engine.harness.RandomData.SCHEMA;
import static dev.strum.engine.harness.RandomData.SENSOR;
import static dev.strum.engine.harness.RandomData.TIME;
import static dev.strum.engine.harness.RandomData.TOTAL;

import dev.strum.columns.Schema.Field;
import dev.strum.columns.Type;
import dev.strum.columns.Values;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.Expression.Reference;
import dev.strum.columns.expression.ScalarFunction;
import dev.strum.engine.plan.AggregateCall;
import dev.strum.engine.plan.AggregateCall.Function;
import dev.strum.engine.plan.JoinBound;
import dev.strum.engine.plan.JoinKind;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Table;
import dev.strum.engine.plan.Window;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Plans that stack every kind of step. So that any can stand on any other, a <i>stream</i> has the
 * columns of {@link RandomData#SCHEMA}, and a <i>windowed</i> one has a window's three after them.
 */
public final class RandomPlans {
  public static final List<Table> TABLES = List.of(table("first"), table("second"));

  private static final int START = SCHEMA.size();
  static final int END = START + 1;
  static final int WINDOW_TIME = START + 2;
  private static final List<JoinKind> KEEPING_LEFT_TIME =
      List.of(JoinKind.INNER, JoinKind.LEFT, JoinKind.SEMI, JoinKind.ANTI);

  private final Random random;

  /** Whether joins must have a selective key, because the input is large. */
  private final boolean selective;

  private final RandomWalks walks;

  public RandomPlans(Random random, boolean selective) {
    walks = new RandomWalks(this, random, selective);
    this.random = random;
    this.selective = selective;
  }

  /** An aggregate, a join, a walk or plain windows, over at most so many further steps. */
  public Plan query(int depth) {
    Window window = window();
    JoinKind kind = pick(List.of(JoinKind.values()));
    Plan plan =
        switch (random.nextInt(14)) {
          case 0 -> windowed(window, depth);
          case 1 -> windowJoin(window, kind, depth);
          case 2, 3 -> intervalJoin(kind, depth);
          case 4 -> aggregate(windowed(selective ? window : longHop(), 0), someCallsOfGroups());
          case 5, 6 -> aggregate(windowed(window, depth), someCallsOfGroups());
          case 7 -> walks.ofWindows(windowed(window, depth));
          case 8, 9, 10 ->
              new RandomGroupings(this, random).any(stream(depth / 2), random.nextInt(3));
          default -> walks.any(stream(depth));
        };
    return select(plan, some(range(plan.schema().size())));
  }

  /** A step that works window by window, over at most so many others that do. */
  public Plan ofWindows(int depth) {
    Window window = window();
    Plan rows = windowed(window, depth);
    Plan plan =
        switch (random.nextInt(4)) {
          case 0 -> windowJoin(window, pick(List.of(JoinKind.values())), depth);
          case 1 -> aggregate(walks.topOfWindows(rows), someCallsOfGroups());
          case 2 -> walks.topOfWindows(rows);
          default -> walks.ofWindows(rows);
        };
    return select(plan, some(range(plan.schema().size())));
  }

  public Plan firstValues() {
    return walks.firstValues(stream(0));
  }

  private Plan stream(int depth) {
    return switch (depth == 0 ? 0 : random.nextInt(8)) {
      case 0, 1 -> new Plan.Scan(pick(TABLES), range(SCHEMA.size()));
      case 2 -> filter(stream(depth - 1), LEVEL, PULSES);
      case 3 -> new Plan.Union(List.of(stream(depth - 1), stream(depth - 1)));
      case 4 ->
          select(
              windowed(window(), depth - 1),
              List.of(SENSOR, PLACE, WINDOW_TIME, LEVEL, PULSES, PRICE, TOTAL));
      case 5 -> walks.stream(stream(depth - 1));
      case 6 -> lookUp(stream(depth - 1));
      default -> mixed(intervalJoin(pick(KEEPING_LEFT_TIME), depth - 1), SCHEMA.size());
    };
  }

  private Plan windowed(Window window, int depth) {
    return switch (depth == 0 ? 0 : random.nextInt(7)) {
      case 0, 1, 2 -> new Plan.AssignWindows(stream(depth), TIME, window);
      case 3 -> filter(windowed(window, depth - 1), random.nextBoolean() ? LEVEL : START, PULSES);
      case 4 -> new Plan.Union(List.of(windowed(window, depth - 1), windowed(window, depth - 1)));
      case 5 -> mixed(windowJoin(window, pick(KEEPING_LEFT_TIME), depth - 1), WINDOW_TIME + 1);
      default -> summary(windowed(window, depth - 1));
    };
  }

  /** An aggregate that is itself a windowed stream. */
  private Plan summary(Plan input) {
    List<AggregateCall> calls =
        List.of(
            call(Function.MAX, PLACE, false),
            call(Function.MIN, TIME, false),
            call(Function.SUM, LEVEL, false),
            call(Function.COUNT, PULSES, random.nextBoolean()),
            call(Function.MAX, PRICE, false),
            call(Function.MIN, TOTAL, false));
    Plan grouped = new Plan.Aggregate(input, List.of(SENSOR, START, END, WINDOW_TIME), END, calls);
    return select(grouped, List.of(0, 4, 5, 6, 7, 8, 9, 1, 2, 3));
  }

  Plan aggregate(Plan input, List<AggregateCall> calls) {
    List<Integer> keys = some(List.of(SENSOR, PLACE, LEVEL, TOTAL, WINDOW_TIME));
    keys.addAll(List.of(START, END));
    Collections.shuffle(keys, random);
    return new Plan.Aggregate(input, keys, END, calls);
  }

  /** Those that only a grouping takes too. */
  List<AggregateCall> someCallsOfGroups() {
    List<AggregateCall> calls = someCalls();
    if (calls.size() % 3 == 0) {
      calls.add(
          0,
          new AggregateCall(
              Function.PERCENTILE,
              OptionalInt.of(LEVEL),
              calls.get(0).distinct(),
              new Field("median", Type.DOUBLE),
              Optional.of(new Expression.Literal(0.5, Type.DOUBLE))));
    }
    return calls;
  }

  List<AggregateCall> someCalls() {
    List<AggregateCall> calls = new ArrayList<>();
    for (int count = random.nextInt(7); count > 0; count--) {
      Function function = pick(List.copyOf(EnumSet.range(Function.COUNT, Function.STDDEV_SAMP)));
      int argument =
          switch (function) {
            case COUNT, MIN, MAX -> random.nextInt(SCHEMA.size());
            case SUM, AVG -> pick(List.of(SENSOR, LEVEL, PULSES, PRICE, TOTAL));
            default -> LEVEL;
          };
      calls.add(call(function, argument, random.nextInt(5) == 0));
    }
    calls.add(
        new AggregateCall(Function.COUNT, OptionalInt.empty(), false, new Field("n", Type.BIGINT)));
    return calls;
  }

  static AggregateCall call(Function function, int argument, boolean distinct) {
    Type type = SCHEMA.field(argument).type();
    boolean decimal = type.kind() == Type.Kind.DECIMAL;
    Type result =
        switch (function) {
          case COUNT -> Type.BIGINT;
          case MIN, MAX -> type;
          case SUM -> decimal ? Type.decimal(38, 2) : type;
          default -> decimal ? Type.decimal(38, 6) : Type.DOUBLE;
        };
    return new AggregateCall(function, OptionalInt.of(argument), distinct, new Field("a", result));
  }

  private Plan windowJoin(Window window, JoinKind kind, int depth) {
    return join(
        windowed(window, depth), windowed(window, depth), kind, new JoinBound.SameWindow(END, END));
  }

  private Plan intervalJoin(JoinKind kind, int depth) {
    long lower = 1000L * random.nextInt(-4, 4) + random.nextInt(2);
    long upper = lower + 1000L * random.nextInt(5) - random.nextInt(2);
    return join(
        stream(depth), stream(depth), kind, new JoinBound.Interval(TIME, TIME, lower, upper));
  }

  /** A stream, looked up in some fixed rows. */
  Plan lookUp(Plan stream) {
    int width = SCHEMA.size();
    List<List<Object>> rows =
        RandomData.partitions(random, 20).stream()
            .flatMap(List::stream)
            .flatMap(batch -> Values.toRows(SCHEMA.types(), batch).stream())
            .toList();
    JoinBound bound = new JoinBound.Lookup(width, width, JoinBound.Reference.ALL_ROWS);
    Plan join =
        join(
            overAllTime(stream),
            overAllTime(new Plan.Constant(SCHEMA, rows)),
            pick(KEEPING_LEFT_TIME),
            bound);
    return select(mixed(join, width + 1), range(width));
  }

  /** The rows with a last column that no watermark reaches. */
  static Plan overAllTime(Plan rows) {
    return new Plan.Project(
        rows,
        Stream.concat(
                range(rows.schema().size()).stream().map(rows::column),
                Stream.of(Window.LAST_INSTANT))
            .toList(),
        Stream.concat(rows.schema().names().stream(), Stream.of(Window.ALL_TIME_NAME)).toList());
  }

  Plan join(Plan left, Plan right, JoinKind kind, JoinBound bound) {
    List<Integer> keys = some(List.of(SENSOR, PLACE, LEVEL));
    if (selective) {
      keys.add(PULSES);
    }
    Expression condition =
        Expression.call(
            ScalarFunction.LESS,
            Type.BOOLEAN,
            left.column(PRICE),
            new Reference(left.schema().size() + PRICE, SCHEMA.field(PRICE).type()));
    return new Plan.Join(
        left,
        right,
        kind,
        keys,
        keys,
        bound,
        Optional.of(condition).filter(c -> random.nextBoolean()));
  }

  /** A join's left columns, but with two of the right side's in place of their twins. */
  static Plan mixed(Plan join, int width) {
    List<Integer> columns = new ArrayList<>(range(width));
    if (join.schema().size() > width) {
      columns.set(PLACE, width + PLACE);
      columns.set(LEVEL, width + LEVEL);
    }
    return select(join, columns);
  }

  private Plan filter(Plan input, int nullable, int number) {
    Expression positive =
        Expression.call(
            ScalarFunction.GREATER,
            Type.BOOLEAN,
            input.column(number),
            new Expression.Literal(random.nextLong(-1000, 10), Type.BIGINT));
    Expression absent =
        Expression.call(ScalarFunction.IS_NULL, Type.BOOLEAN, input.column(nullable));
    return new Plan.Filter(
        input, Expression.call(ScalarFunction.OR, Type.BOOLEAN, positive, absent));
  }

  private Window window() {
    long slide = 1000L * random.nextInt(1, 9);
    if (random.nextInt(5) == 0) {
      return new Window(
          slide * random.nextInt(2, 5),
          slide,
          1000L * random.nextInt(-3, 4),
          Window.Kind.CUMULATIVE);
    }
    long size =
        random.nextBoolean() ? slide : 1000L * random.nextInt(1, 3 * (int) slide / 1000 + 2);
    return new Window(size, slide, 1000L * random.nextInt(-3, 4));
  }

  private Window longHop() {
    long slide = 1000L * random.nextInt(1, 3);
    return random.nextInt(3) == 0
        ? new Window(slide * random.nextInt(32, 50), slide, 0, Window.Kind.CUMULATIVE)
        : new Window(1000L * random.nextInt(32, 100), slide, 1000L * random.nextInt(2));
  }

  static Plan select(Plan input, List<Integer> columns) {
    return new Plan.Project(
        input,
        columns.stream().map(input::column).toList(),
        columns.stream().map(input.schema().names()::get).toList());
  }

  List<Integer> some(List<Integer> columns) {
    double share = random.nextDouble();
    List<Integer> chosen = new ArrayList<>(columns);
    chosen.removeIf(column -> random.nextDouble() > share);
    Collections.shuffle(chosen, random);
    return chosen;
  }

  <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  static List<Integer> range(int size) {
    return IntStream.range(0, size).boxed().toList();
  }

  private static Table table(String name) {
    List<Expression> columns =
        range(SCHEMA.size()).stream()
            .<Expression>map(column -> new Reference(column, SCHEMA.field(column).type()))
            .toList();
    return new Table(
        name,
        SCHEMA,
        List.of(),
        SCHEMA,
        columns,
        Optional.of(new Table.EventTime(TIME, 0)),
        Map.of());
  }
}
