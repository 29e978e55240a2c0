package dev.strum.engine.sql.function;

import com.google.common.base.Enums;
import com.google.common.collect.Streams;
import dev.strum.columns.plugin.JavaFunction;
import dev.strum.engine.plan.AggregateCall.Function;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.calcite.sql.SqlCall;

/**
 * The names of the functions of many rows: aggregates, those that need OVER, and windows. They are
 * bound with their rows, but any expression must know them, to pass them on or to refuse them.
 */
public final class GroupFunctions {
  /** The aggregates that are expressions over plain ones, or that take a constant. */
  public enum Compound {
    MEDIAN,
    PERCENTILE,
    APPROX_PERCENTILE,
    MIN_BY,
    MAX_BY,
    COLLECT,
    ARRAY_AGG,
    LISTAGG,
    JSON_ARRAYAGG,
    JSON_OBJECTAGG
  }

  /** The aggregates that depend on the order of their rows. */
  public static final List<String> ORDERED =
      List.of("FIRST_VALUE", "LAST_VALUE", "TIME_WEIGHTED_AVG", "INCREASE", "RATE");

  public static final String GROUP_ID = "GROUP_ID";

  /** Those that ask which grouping set a row is of. */
  public static final List<String> GROUPING = List.of("GROUPING", "GROUPING_ID", GROUP_ID);

  /** Those that OVER takes besides the aggregates. */
  public static final List<String> ANALYTIC =
      List.of(
          "ROW_NUMBER",
          "RANK",
          "DENSE_RANK",
          "LAG",
          "LEAD",
          "FIRST_VALUE",
          "LAST_VALUE",
          "NTH_VALUE",
          "NTILE",
          "PERCENT_RANK",
          "CUME_DIST",
          "EMA");

  /** The older form of windows, which stands in GROUP BY. */
  public static final List<String> WINDOWS = List.of("TUMBLE", "HOP", "SESSION");

  /** The table functions that are no windows. */
  public static final List<String> SENSOR = List.of("FILL", "SILENCE");

  private static final Map<String, Function> PLAIN = plainByName();

  private GroupFunctions() {}

  /** Those of all built-in aggregates. */
  static List<String> aggregateNames() {
    return Streams.concat(
            PLAIN.keySet().stream(),
            Arrays.stream(Compound.values()).map(Compound::name),
            ORDERED.stream())
        .sorted()
        .toList();
  }

  /** Whether a call is of an aggregate that any rows can have, whatever their order. */
  public static boolean isAggregate(SqlCall call) {
    return plain(call).isPresent()
        || compound(call).isPresent()
        || JavaFunctions.calledBy(call).filter(JavaFunction::isAggregate).isPresent();
  }

  public static Optional<Function> plain(SqlCall call) {
    return Optional.ofNullable(PLAIN.get(Functions.name(call)));
  }

  public static Optional<Compound> compound(SqlCall call) {
    // Calcite makes the clause about NULLs a part of a JSON aggregate's name.
    String name = Functions.name(call).replaceFirst("(?<=AGG)_(NULL|ABSENT)_ON_NULL$", "");
    return Enums.getIfPresent(Compound.class, name).toJavaUtil();
  }

  public static boolean isWindow(SqlCall call) {
    return WINDOWS.contains(Functions.name(call));
  }

  private static Map<String, Function> plainByName() {
    Map<String, Function> functions =
        new TreeMap<>(Map.of("VARIANCE", Function.VAR_SAMP, "STDDEV", Function.STDDEV_SAMP));
    for (Function function : EnumSet.range(Function.COUNT, Function.APPROX_COUNT_DISTINCT)) {
      functions.put(function.name(), function);
    }
    return functions;
  }
}
