package dev.strum.engine.sql.sequence;

import static dev.strum.columns.expression.Expression.call;

import dev.strum.columns.Type;
import dev.strum.columns.expression.Expression;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Walk;
import dev.strum.engine.plan.Window;
import dev.strum.engine.sql.expression.ExpressionBinder;
import dev.strum.engine.sql.expression.Scope;
import dev.strum.engine.sql.function.Functions;
import dev.strum.engine.sql.function.GroupFunctions;
import dev.strum.engine.sql.relation.ProcessingTime;
import dev.strum.engine.sql.relation.Relation;
import dev.strum.engine.sql.relation.ShiftedTime;
import dev.strum.engine.sql.relation.TimeRole;
import dev.strum.engine.sql.relation.TimeRole.Part;
import dev.strum.engine.sql.syntax.Limits;
import dev.strum.engine.sql.syntax.Refusal;
import dev.strum.engine.sql.value.Context;
import dev.strum.engine.sql.value.Instants;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlNode;

/** The windows that a call such as TUMBLE asks for, over an event time or a processing time. */
public record Windowing(Expression time, Window window) {
  public static final List<String> COLUMN_NAMES =
      List.of("window_start", "window_end", "window_time");

  /** The role of the time that sessions were laid over. */
  public static final TimeRole IN_SESSION =
      new TimeRole.None("it was held back until its session closed. Use window_time");

  private static final Map<String, List<String>> PARAMETERS =
      new TreeMap<>(
          Map.of(
              "TUMBLE", List.of("DATA", "TIMECOL", "SIZE", "OFFSET"),
              "HOP", List.of("DATA", "TIMECOL", "SLIDE", "SIZE", "OFFSET"),
              "CUMULATE", List.of("DATA", "TIMECOL", "STEP", "SIZE", "OFFSET"),
              "SESSION", List.of("DATA", "TIMECOL", "GAP")));

  /** The rows of a table function in FROM, given those of its {@link #dataOf data}. */
  public static Relation ofTableFunction(SqlCall call, Relation input) {
    Parameters parameters = parameters(call);
    ExpressionBinder binder = new ExpressionBinder(Scope.of("", input.plan().schema(), 0)::resolve);
    SqlNode column = parameters.descriptor("TIMECOL", "time", 1).get(0);
    Windowing windowing = of(binder.bind(column), input, column, parameters);
    List<SqlNode> partition = parameters.partition();
    if (!partition.isEmpty() && windowing.window.kind() != Window.Kind.SESSION) {
      throw Refusal.invalid(partition.get(0), parameters.function + " takes no PARTITION BY")
          .advise("Its windows are the same for every key");
    }
    return windowing.assign(input, binder.bindAll(partition));
  }

  /** What a table function in FROM lays its windows over. */
  public static SqlNode dataOf(SqlCall call) {
    return parameters(call).data();
  }

  /** The windows of the older form: TUMBLE(time, size) in GROUP BY, or TUMBLE_START(time, size). */
  public static Windowing ofGroupWindow(SqlCall call, Relation input, ExpressionBinder binder) {
    String function = Functions.name(call).replaceFirst("_.*", "");
    List<String> names = parameterNames(call, function);
    Parameters parameters = new Parameters(call, function, names.subList(1, names.size()));
    SqlNode time = parameters.get("TIMECOL");
    return of(binder.bind(time), input, time, parameters);
  }

  private static Windowing of(
      Expression time, Relation input, SqlNode node, Parameters parameters) {
    ProcessingTime.Timed timed = ProcessingTime.adopt(input, time);
    eventTime(timed.time(), timed.rows(), node, parameters.function);
    return new Windowing(ShiftedTime.of(time).orElseThrow().expression(), window(parameters));
  }

  /** Takes the keys that each have sessions of their own, which other windows take no notice of. */
  public Relation assign(Relation input, List<Expression> partition) {
    ProcessingTime.Timed timed = ProcessingTime.adopt(input, time);
    Relation rows = timed.rows();
    int column = ShiftedTime.of(timed.time()).flatMap(ShiftedTime::column).orElseThrow();
    if (rows.plan().column(column).type().isInstant() && !Context.current().isUtc()) {
      rows = onWallClock(rows, column);
      column = rows.width() - 1;
    }
    return assign(rows, column, partition).without(input.width(), rows.width());
  }

  private Relation assign(Relation input, int time, List<Expression> partition) {
    boolean isSession = window.kind() == Window.Kind.SESSION;
    List<TimeRole> roles = new ArrayList<>();
    for (TimeRole role : input.roles()) {
      if (isSession) {
        roles.add(
            roles.size() == time ? IN_SESSION : role.lost("sessions were laid over its rows"));
      } else {
        roles.add(role.outsideItsWindow("another window was laid over its own"));
      }
    }
    roles.add(
        window.kind() == Window.Kind.SLIDING
            ? new TimeRole.OfWindow(Part.START, window)
            : new TimeRole.None(
                "the start of a CUMULATE or SESSION window does not tell when it closes. Use window_end too"));
    roles.add(new TimeRole.OfWindow(Part.END, window));
    roles.add(new TimeRole.OfWindow(Part.TIME, window));
    Plan plan =
        isSession
            ? Sequences.byTime(
                    input, partition, List.of(Sequences.Key.ascending(input.plan().column(time))))
                .walk(
                    new Walk.Sessions(window.sizeMicros(), Optional.empty()),
                    List.of(),
                    Optional.empty())
                .plan()
            : new Plan.AssignWindows(input.plan(), time, window);
    return new Relation(plan, roles, input.waits());
  }

  /**
   * The rows with a last column for what the clocks showed at an event time, which takes its place.
   */
  private static Relation onWallClock(Relation rows, int time) {
    List<Expression> columns = rows.references();
    columns.add(Instants.reading(columns.get(time)));
    List<String> names = new ArrayList<>(rows.names());
    names.add("local " + names.get(time));
    List<TimeRole> roles =
        new ArrayList<>(
            rows.rolesLost("its windows go by the session's time zone. Use window_time"));
    roles.add(new TimeRole.EventTime());
    Plan plan =
        new Plan.OnWallClock(rows.project(columns, names).plan(), Context.current().zone().getId());
    return new Relation(plan, roles, rows.waits());
  }

  private static Parameters parameters(SqlCall call) {
    String function = Functions.name(call);
    return new Parameters(call, function, parameterNames(call, function));
  }

  private static List<String> parameterNames(SqlCall call, String function) {
    List<String> names = PARAMETERS.get(function);
    if (names == null) {
      throw Refusal.unknown(
          call,
          "table function",
          function,
          Stream.concat(PARAMETERS.keySet().stream(), GroupFunctions.SENSOR.stream()).toList());
    }
    return names;
  }

  private static Window window(Parameters given) {
    if (given.function.equals("SESSION")) {
      return new Window(
          given.positiveMicros("GAP"), Window.TIME_BEFORE_END_MICROS, 0, Window.Kind.SESSION);
    }
    boolean cumulates = given.function.equals("CUMULATE");
    String slideName = cumulates ? "STEP" : given.function.equals("HOP") ? "SLIDE" : "SIZE";
    long size = given.positiveMicros("SIZE");
    long slide = given.positiveMicros(slideName);
    if (Math.floorDiv(size - 1, slide) >= Window.MAX_OVERLAP) {
      throw Limits.exceeded(
          given.get(slideName).getParserPosition(),
          given.subject(slideName)
              + " is too short for its size: a row would fall in more than "
              + Window.MAX_OVERLAP
              + " windows");
    }
    if (cumulates && size % slide != 0) {
      throw Refusal.invalid(
          given.get("SIZE"), "the size of CUMULATE must be a multiple of its step");
    }
    long offset = given.has("OFFSET") ? given.micros("OFFSET") : 0;
    // Offsets a whole period apart give the same windows, which must then compare equal.
    return cumulates && size > slide
        ? new Window(size, slide, Math.floorMod(offset, size), Window.Kind.CUMULATIVE)
        : new Window(size, slide, Math.floorMod(offset, slide));
  }

  /** The column that an expression stands for, which must be an event time. */
  public static int eventTime(Expression time, Relation input, SqlNode node, String function) {
    TimeRole role = input.roleOf(time);
    String subject = Refusal.quote(time.describe(input.names()));
    if (time.type().kind() != Type.Kind.TIMESTAMP) {
      throw Refusal.invalid(
          node,
          function + " needs a TIMESTAMP with a WATERMARK, and " + subject + " is " + time.type());
    }
    if (!role.isEventTime()) {
      throw Refusal.invalid(
          node,
          function
              + " needs an event time, and "
              + subject
              + " is not one, because "
              + role.whyNoEventTime());
    }
    return ShiftedTime.of(time)
        .filter(shifted -> shifted.shiftMicros() == 0)
        .flatMap(ShiftedTime::column)
        .orElseThrow(
            () ->
                Refusal.invalid(node, function + " takes a column as its time")
                    .advise("Name this one in a subquery"));
  }
}
