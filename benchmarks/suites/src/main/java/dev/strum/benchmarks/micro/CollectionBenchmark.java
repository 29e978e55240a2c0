package dev.strum.benchmarks.micro;

import dev.strum.benchmarks.workload.Trial;
import dev.strum.benchmarks.workload.Variant;
import dev.strum.benchmarks.workload.Workload;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Stage;
import dev.strum.engine.plan.Step;
import dev.strum.engine.planner.Planner;
import java.util.List;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.infra.Blackhole;

/**
 * The aggregates that keep an object for each group, and the steps that make several rows of one,
 * fed as in {@link OperatorBenchmark}.
 */
public class CollectionBenchmark extends RowBenchmark {
  private static final int KEYS = 1_000;

  /** A query, and the step of it that is timed. */
  public enum Example {
    UNNEST(
        "SELECT sensor, x FROM readings CROSS JOIN UNNEST(ARRAY[temp, hum]) AS t (x)",
        Step.Unnest.class),
    /** The end of a fold, with a count of copies for each row. */
    REPEAT("SELECT temp, CAST(MOD(sensor, 3) AS BIGINT) FROM readings", Step.Repeat.class),
    APPROX_COUNT_DISTINCT("APPROX_COUNT_DISTINCT(temp)"),
    APPROX_PERCENTILE("APPROX_PERCENTILE(temp * hum, 0.95)"),
    PERCENTILE("PERCENTILE(temp, 0.95)"),
    COLLECT("COLLECT(sensor)"),
    ARRAY_AGG("ARRAY_AGG(temp)"),
    JAVA("weighted_mean(temp, hum)");

    private final String sql;
    private final Class<? extends Step> kind;

    Example(String aggregate) {
      this(
          "SELECT %s FROM TUMBLE(TABLE readings, DESCRIPTOR(ts), INTERVAL '10' SECOND) GROUP BY MOD(sensor, %d), window_end"
              .formatted(aggregate, KEYS),
          Step.StartAggregate.class);
    }

    Example(String sql, Class<? extends Step> kind) {
      this.sql = sql;
      this.kind = kind;
    }
  }

  @Param public Example query;

  @Param({"FEW", "MANY"})
  public Crowd crowd;

  private Traffic.Arriving input;

  @Setup
  public void setUp() {
    Trial trial = new Trial(Workload.OVER, Variant.PLAIN, ROWS);
    Plan rows = plan(trial, query.sql);
    List<Stage> stages = Planner.stages(query == Example.REPEAT ? new Plan.Repeat(rows, 1) : rows);
    input = Traffic.intoLast(query.kind, stages, trial, crowd, KEYS);
  }

  @Benchmark
  public void run(Blackhole sink) {
    input.run(sink);
  }
}
