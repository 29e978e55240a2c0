package dev.strum.engine.sql;

import dev.strum.columns.Type;
import dev.strum.columns.expression.Expression;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Window;
import dev.strum.engine.sql.TimeRole.Part;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;

/**
 * The windows that a call of TUMBLE or HOP asks for, over the event time in column {@code time}.
 */
record Windowing(int time, Window window) {
  static final List<String> COLUMN_NAMES = List.of("window_start", "window_end", "window_time");

  private static final long MICROS_PER_MILLI = 1_000;
  private static final List<String> TUMBLE = List.of("DATA", "TIMECOL", "SIZE", "OFFSET");
  private static final List<String> HOP = List.of("DATA", "TIMECOL", "SLIDE", "SIZE", "OFFSET");
  private static final Map<String, Part> GROUP_WINDOW_COLUMNS =
      Map.of(
          "TUMBLE_START",
          Part.START,
          "TUMBLE_END",
          Part.END,
          "TUMBLE_ROWTIME",
          Part.TIME,
          "HOP_START",
          Part.START,
          "HOP_END",
          Part.END,
          "HOP_ROWTIME",
          Part.TIME);

  /** The rows of a table function in FROM. */
  static Relation ofTableFunction(SqlCall call, QueryBinder queries) {
    String function = Functions.name(call);
    Parameters parameters = new Parameters(call, function, parameterNames(call, function));
    SqlNode data = parameters.get("DATA");
    if (!data.isA(SqlKind.QUERY) && data.getKind() != SqlKind.SET_SEMANTICS_TABLE) {
      throw Refusal.invalid(
          data, function + " takes TABLE name, or a query in parentheses, as its data");
    }
    Relation input = queries.bindWithHidden(data).rows();
    SqlNode descriptor = parameters.get("TIMECOL");
    if (!(descriptor instanceof SqlCall columns
        && Functions.name(columns).equals("DESCRIPTOR")
        && columns.operandCount() == 1
        && columns.operand(0) instanceof SqlIdentifier column)) {
      throw Refusal.invalid(descriptor, function + " takes its time as DESCRIPTOR(column)");
    }
    Expression time = Scope.of("", input.plan().schema(), 0).resolve(column);
    return new Windowing(eventTime(time, input, column, function), parameters.window())
        .assign(input);
  }

  /** What a table function in FROM lays its windows over. */
  static SqlNode dataOf(SqlCall call) {
    String function = Functions.name(call);
    return new Parameters(call, function, parameterNames(call, function)).get("DATA");
  }

  static boolean isGroupWindow(SqlCall call) {
    return List.of("TUMBLE", "HOP", "SESSION").contains(Functions.name(call));
  }

  /** The column that a call such as TUMBLE_START(...) asks for, if it is such a call. */
  static Optional<Part> groupWindowColumn(SqlCall call) {
    return Optional.ofNullable(GROUP_WINDOW_COLUMNS.get(Functions.name(call)));
  }

  /** The windows of the older form: TUMBLE(time, size) in GROUP BY, or TUMBLE_START(time, size). */
  static Windowing ofGroupWindow(SqlCall call, Relation input, ExpressionBinder binder) {
    String function = Functions.name(call).replaceFirst("_.*", "");
    List<String> names = parameterNames(call, function);
    Parameters parameters = new Parameters(call, function, names.subList(1, names.size()));
    SqlNode time = parameters.get("TIMECOL");
    return new Windowing(eventTime(binder.bind(time), input, time, function), parameters.window());
  }

  /** Why one of these columns is no longer the bound of a window that its name suggests. */
  static Optional<String> whyNoBounds(Relation rows, List<Integer> columns) {
    List<String> names = rows.names();
    for (int column : columns) {
      if (NameLists.indexOf(names.get(column), COLUMN_NAMES.subList(0, 2)) >= 0
          && !rows.roles().get(column).isEventTime()) {
        return Optional.of(
            Refusal.quote(names.get(column))
                + " is not a window's bound here, because "
                + rows.roles().get(column).whyNoEventTime());
      }
    }
    return Optional.empty();
  }

  Relation assign(Relation input) {
    List<TimeRole> roles = new ArrayList<>();
    input
        .roles()
        .forEach(role -> roles.add(role.outsideItsWindow("another window was laid over its own")));
    for (Part part : Part.values()) {
      roles.add(new TimeRole.OfWindow(part, window));
    }
    return new Relation(new Plan.AssignWindows(input.plan(), time, window), roles, input.waits());
  }

  private static List<String> parameterNames(SqlCall call, String function) {
    return switch (function) {
      case "TUMBLE" -> TUMBLE;
      case "HOP" -> HOP;
      case "SESSION", "CUMULATE" -> throw Refusal.unsupported(call, "the " + function + " window");
      default -> throw Refusal.unknown(call, "table function", function, List.of("TUMBLE", "HOP"));
    };
  }

  private static int eventTime(Expression time, Relation input, SqlNode node, String function) {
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

  /** A call's arguments, whether given by position or by name. */
  private static final class Parameters {
    private final SqlCall call;
    private final String function;
    private final List<String> names;
    private final Map<String, SqlNode> arguments = new HashMap<>();

    Parameters(SqlCall call, String function, List<String> names) {
      this.call = call;
      this.function = function;
      this.names = names;
      if (call.operandCount() > names.size()) {
        throw misuse(call, "has too many arguments");
      }
      for (int i = 0; i < call.operandCount(); i++) {
        SqlNode argument = call.operand(i);
        String name = names.get(i);
        if (argument instanceof SqlCall named && named.getKind() == SqlKind.ARGUMENT_ASSIGNMENT) {
          name = names.get(NameLists.resolve(named.operand(1), "argument of " + function, names));
          argument = named.operand(0);
        }
        if (arguments.put(name, argument) != null) {
          throw misuse(argument, "is given its " + name + " twice");
        }
      }
    }

    SqlNode get(String name) {
      SqlNode argument = arguments.get(name);
      if (argument == null) {
        throw misuse(call, "lacks its " + name);
      }
      return argument;
    }

    Window window() {
      long size = positiveMicros("SIZE");
      long slide = names.contains("SLIDE") ? positiveMicros("SLIDE") : size;
      if (Math.floorDiv(size - 1, slide) >= Window.MAX_OVERLAP) {
        throw Limits.exceeded(
            get("SLIDE").getParserPosition(),
            subject("SLIDE")
                + " is too short for its size: a row would fall in more than "
                + Window.MAX_OVERLAP
                + " windows");
      }
      long offset = arguments.containsKey("OFFSET") ? micros("OFFSET") : 0;
      // Offsets a whole slide apart give the same windows, which must then compare equal.
      return new Window(size, slide, Math.floorMod(offset, slide));
    }

    private long positiveMicros(String name) {
      long micros = micros(name);
      if (micros <= 0) {
        throw Refusal.invalid(get(name), subject(name) + " must be more than zero");
      }
      return micros;
    }

    private long micros(String name) {
      SqlNode node = get(name);
      Refusal notFixed =
          Refusal.invalid(
              node, subject(name) + " must be a fixed interval, such as INTERVAL '5' MINUTE");
      if (!SpanBinder.isSpan(node)) {
        throw notFixed;
      }
      Span span =
          new SpanBinder(
                  new ExpressionBinder(
                      column -> {
                        throw notFixed;
                      }))
              .bind(node);
      if (span.isMonths()) {
        throw Refusal.invalid(
                node, subject(name) + " cannot be in months or years, whose lengths vary")
            .advise("Give it in days");
      }
      if (!(Literals.evaluate(span.amount(), node).value() instanceof Long micros)) {
        throw notFixed;
      }
      if (micros % MICROS_PER_MILLI != 0) {
        throw Refusal.invalid(node, subject(name) + " must be a whole number of milliseconds");
      }
      return micros;
    }

    private String subject(String name) {
      return "the " + name.toLowerCase(Locale.ROOT) + " of " + function;
    }

    private Refusal misuse(SqlNode node, String fault) {
      return Refusal.invalid(node, function + " " + fault)
          .advise(
              "It takes "
                  + String.join(", ", names.subList(0, names.size() - 1))
                  + " and, if wanted, OFFSET");
    }
  }
}
