package dev.strum.benchmarks.micro;

import dev.strum.benchmarks.workload.Trial;
import dev.strum.benchmarks.workload.Variant;
import dev.strum.benchmarks.workload.Workload;
import dev.strum.engine.plan.Lifetime;
import dev.strum.engine.plan.Stage;
import dev.strum.engine.plan.Step;
import dev.strum.engine.plan.Table;
import dev.strum.engine.planner.Planner;
import dev.strum.engine.sql.Surroundings;
import java.util.List;
import java.util.Optional;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.infra.Blackhole;

/**
 * The operators on live rows that have no window, fed as in {@link OperatorBenchmark}. The cost of
 * a row should not grow with the {@link Crowd}, except for cache misses.
 */
public class UpdatingBenchmark extends RowBenchmark {
  private static final int KEYS = 100_000;
  private static final Lifetime HOUR = new Lifetime(3_600_000_000L);
  private static final String MEANS = "SELECT AVG(temp) FROM a GROUP BY k";

  /** Both inputs under keys from a range, and two ways to have one row for each key. */
  private static final String VIEWS =
      """
      WITH a AS (SELECT MOD(sensor, %1$d) AS k, ts, temp, hum FROM readings),
        b AS (SELECT MOD(sensor, %1$d) AS k, ts, hum FROM others),
        each_key AS (SELECT DISTINCT k FROM b),
        last_rows AS (SELECT * FROM b QUALIFY ROW_NUMBER() OVER (PARTITION BY k ORDER BY ts DESC) = 1)
      """;

  /** Updating rows: one for each sensor, of which a key has ten. */
  private static final String LATEST =
      """
      (SELECT MOD(sensor, %1$d) AS k, temp FROM readings
        QUALIFY ROW_NUMBER() OVER (PARTITION BY sensor ORDER BY ts DESC) = 1)
      """;

  /** Each operator, as the last step of its kind in a query. */
  public enum Example {
    INNER_JOIN(Step.Join.class, "SELECT temp FROM a JOIN each_key USING (k)"),
    OUTER_JOIN(Step.Join.class, "SELECT temp, each_key.k FROM a LEFT JOIN each_key USING (k)"),
    ANTI_JOIN(
        Step.Join.class,
        "SELECT temp FROM a WHERE NOT EXISTS (SELECT 1 FROM each_key WHERE each_key.k = a.k)"),
    JOIN_OF_UPDATES(Step.Join.class, "SELECT temp FROM " + LATEST + " l JOIN each_key USING (k)"),
    LOOKUP(
        Step.Join.class,
        "SELECT temp, l.hum FROM a JOIN last_rows FOR SYSTEM_TIME AS OF PROCTIME() l USING (k)"),
    KEEP_LAST(
        Step.Top.class,
        "SELECT temp FROM a QUALIFY ROW_NUMBER() OVER (PARTITION BY k ORDER BY ts DESC) = 1"),
    KEEP_FIRST(
        Step.Sequence.class,
        "SELECT temp FROM a QUALIFY ROW_NUMBER() OVER (PARTITION BY k ORDER BY ts) = 1"),
    TOP(
        Step.Top.class,
        "SELECT hum FROM a QUALIFY ROW_NUMBER() OVER (PARTITION BY k ORDER BY temp DESC) <= 3"),
    TOP_OF_UPDATES(
        Step.Top.class,
        "SELECT temp FROM "
            + LATEST
            + " QUALIFY ROW_NUMBER() OVER (PARTITION BY k ORDER BY temp DESC) <= 3"),
    AGGREGATE(Step.UpdateAggregate.class, MEANS),
    DISTINCT(Step.UpdateAggregate.class, "SELECT COUNT(DISTINCT temp) FROM a GROUP BY k"),
    STAMP(Step.Stamp.class, MEANS),
    EXPIRING(Step.UpdateAggregate.class, MEANS),
    AGGREGATE_OF_UPDATES(
        Step.UpdateAggregate.class, "SELECT AVG(temp), MAX(temp) FROM " + LATEST + " GROUP BY k");

    private final Class<? extends Step> kind;
    private final String sql;

    Example(Class<? extends Step> kind, String sql) {
      this.kind = kind;
      this.sql = sql;
    }
  }

  @Param public Example operator;

  @Param public Crowd crowd;

  private Traffic.Arriving input;

  @Setup
  public void setUp() {
    Trial trial = new Trial(Workload.INTERVAL_JOIN, Variant.MILLION_KEYS, ROWS);
    Surroundings surroundings =
        new Surroundings() {
          @Override
          public boolean isBounded(Table table) {
            return operator == Example.LOOKUP && table.name().equals("others");
          }
        };
    boolean expires = operator == Example.STAMP || operator == Example.EXPIRING;
    List<Stage> stages =
        Planner.stages(
            plan(trial, (VIEWS + operator.sql).formatted(KEYS), surroundings),
            expires ? Optional.of(HOUR) : Optional.empty());
    input = Traffic.intoLast(operator.kind, stages, trial, crowd, KEYS);
  }

  @Benchmark
  public void run(Blackhole sink) {
    input.run(sink);
  }
}
