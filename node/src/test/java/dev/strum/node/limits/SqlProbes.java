package dev.strum.node.limits;

import static dev.strum.node.limits.RequestProbes.pad;
import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** The limits on SQL. */
final class SqlProbes {
  static final String STREAMS =
      """
      CREATE STREAM heat (sensor STRING, ts TIMESTAMP(3), temp DOUBLE, WATERMARK FOR ts AS ts);
      """;

  private static final String MATCH =
      "EXPLAIN SELECT * FROM heat MATCH_RECOGNIZE (ORDER BY ts MEASURES %s AS x PATTERN (%s) DEFINE a AS TRUE)";

  private SqlProbes() {}

  static List<Probe> all() {
    return List.of(
        Probe.size(
            "A script",
            "HTTP",
            "413",
            RequestProbes.sending("POST", "/v1/sql", size -> pad("SELECT 1 -- ", size))),
        script(
            "Parentheses and `CASE`s inside one another",
            size -> "SELECT " + "(".repeat(size) + "1" + ")".repeat(size)),
        script(
                "Depth of an expression, or of a query with its views written out",
                size -> "SELECT temp" + " + temp".repeat(size - 1) + " FROM heat")
            .within(0.01),
        script(
            "Words and signs with no comma between them",
            size -> "SELECT TRUE" + " OR TRUE".repeat((size - 2) / 2) + " x".repeat(size % 2)),
        script("Parts of an expression", SqlProbes::expressionOf).within(0.02),
        script("Steps of a query with its views written out", SqlProbes::queryOf).within(0.03),
        script(
            "Tables joined in one `SELECT`",
            size ->
                "EXPLAIN SELECT t.temp FROM heat t "
                    + list(size - 1, "JOIN heat t# ON t.temp = t#.temp", " ")),
        script("Characters of a name", size -> "SELECT 1 AS " + pad("", size)),
        script(
            "Windows that one row falls in",
            size ->
                """
                SELECT window_end, COUNT(*) FROM TABLE(HOP(TABLE heat, DESCRIPTOR(ts),
                  INTERVAL '1' SECOND, INTERVAL '%d' SECOND(9))) GROUP BY window_start, window_end
                """
                    .formatted(size)),
        script(
            "Steps in the gap of `FILL`",
            size ->
                """
                SELECT * FROM TABLE(FILL(TABLE heat PARTITION BY sensor, DESCRIPTOR(ts),
                  INTERVAL '1' SECOND, INTERVAL '%d' SECOND(9)))
                """
                    .formatted(size)),
        script(
            "Sets of one `GROUP BY`",
            size ->
                "EXPLAIN SELECT COUNT(*) FROM heat GROUP BY GROUPING SETS (%s)"
                    .formatted(list(size, "(temp + #)", ", "))),
        script(
                "Parts of a `PATTERN` with its groups written out",
                size -> MATCH.formatted("a.temp", "(a b c d e f g h i){" + size / 10 + "}"))
            .within(0.12),
        script(
            "The offset of `FIRST`, `LAST` or `PREV`",
            size -> MATCH.formatted("LAST(a.temp, " + size + ")", "a")),
        script(
            "`'parallelism'`",
            size ->
                "SET 'parallelism' = '%d'; SELECT sensor, COUNT(*) FROM heat GROUP BY sensor"
                    .formatted(size)),
        making("Partitions of a stream", size -> "(n INT) WITH ('partitions' = '" + size + "')"),
        Probe.size(
            "Characters of a stream's name",
            "SQL",
            "400",
            (node, size) -> () -> makeAndDrop(node, pad(newName(), size), "(n INT)")),
        making("A stream's definition", size -> "(n INT, c AS '" + pad("", size) + "')")
            .within(0.01),
        making(
                "A lasting query's plan",
                size -> "AS SELECT temp FROM heat WHERE sensor = '" + pad("", size / 2) + "'")
            .within(0.05));
  }

  /** So many copies of a text, each with its number in place of #. */
  static String list(int count, String form, String separator) {
    return IntStream.range(0, count)
        .mapToObj(number -> form.replace("#", Integer.toString(number)))
        .collect(joining(separator));
  }

  private static Probe script(String limit, IntFunction<String> script) {
    return Probe.size(
        limit, "SQL", "400", RequestProbes.sending("POST", "/v1/sql?snapshot=true", script));
  }

  private static Probe making(String limit, IntFunction<String> definition) {
    return Probe.size(
        limit,
        "SQL",
        "400",
        (node, size) -> () -> makeAndDrop(node, newName(), definition.apply(size)));
  }

  private static void makeAndDrop(SmallNode node, String name, String definition) throws Exception {
    node.sql("CREATE STREAM %1$s %2$s; DROP STREAM %1$s".formatted(name, definition));
  }

  private static String newName() {
    return "s" + UUID.randomUUID().toString().replace("-", "");
  }

  /** Each WHEN has a copy of the value, which is of a thousand parts. */
  private static String expressionOf(int parts) {
    return "CREATE VIEW v AS SELECT CASE COALESCE(%s) %s END AS n FROM heat"
        .formatted(list(996, "temp", ", "), list(parts / 1000, "WHEN # THEN #", " "));
  }

  /** A view of about a hundred steps, which is named again and again. */
  private static String queryOf(int steps) {
    return "CREATE VIEW v AS %s; CREATE VIEW w AS %s"
        .formatted(
            list(49, "SELECT temp + # AS n FROM heat", " UNION ALL "),
            list(steps / 100, "SELECT n + # AS n FROM v", " UNION ALL "));
  }
}
