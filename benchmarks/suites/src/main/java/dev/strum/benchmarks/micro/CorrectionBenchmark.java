package dev.strum.benchmarks.micro;

import dev.strum.benchmarks.workload.Trial;
import dev.strum.benchmarks.workload.Variant;
import dev.strum.benchmarks.workload.Workload;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Step;
import dev.strum.engine.planner.Planner;
import dev.strum.engine.planner.Updates;
import java.util.OptionalLong;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.infra.Blackhole;

/**
 * The steps that correct their windows, fed as in {@link OperatorBenchmark}. The rows are out of
 * order, and the watermark's whole delay counts as allowed lateness, so that most are late. The
 * cost of a row should grow neither with the {@link Crowd} nor with {@link #rowsPerGroup}.
 */
public class CorrectionBenchmark extends RowBenchmark {
  private static final Variant VARIANT = Variant.OUT_OF_ORDER;
  private static final int ROWS_PER_WINDOW = 50_000;

  /** The input under keys from a range, in its windows. */
  private static final String WINDOWS =
      """
      WITH w AS (SELECT MOD(sensor, %d) AS k, temp, hum, window_start, window_end
        FROM TUMBLE(TABLE readings, DESCRIPTOR(ts), INTERVAL '0.5' SECOND))
      """;

  private static final String MEANS = "SELECT k, AVG(temp) FROM w GROUP BY k, window_end";

  /** A query, and the step of it that is timed. */
  public enum Example {
    START_AGGREGATE(MEANS, Step.StartCorrected.class),
    FINISH_AGGREGATE(MEANS, Step.FinishCorrected.class),
    DISTINCT(
        "SELECT k, COUNT(DISTINCT temp * hum) FROM w GROUP BY k, window_end",
        Step.UpdateAggregate.class),
    TOP(
        "SELECT k, temp FROM w QUALIFY ROW_NUMBER() OVER (PARTITION BY k, window_end ORDER BY temp) <= 3",
        Step.Top.class),
    OUTER_JOIN(
        """
        SELECT temp, hot.k FROM w
        LEFT JOIN (SELECT k, window_end FROM w WHERE temp > 30 GROUP BY k, window_end) hot
        ON w.k = hot.k AND w.window_end = hot.window_end
        """,
        Step.Join.class),
    /**
     * The exception: a late row may change every result of its group, which is worked out again.
     */
    OVER(
        "SELECT k, RANK() OVER (PARTITION BY k, window_end ORDER BY temp) FROM w",
        Step.Rerun.class);

    private final String sql;
    private final Class<? extends Step> kind;

    Example(String sql, Class<? extends Step> kind) {
      this.sql = sql;
      this.kind = kind;
    }
  }

  @Param public Example operator;

  @Param({"50", "500"})
  public int rowsPerGroup;

  @Param({"FEW", "MANY"})
  public Crowd crowd;

  private Traffic.Arriving input;

  @Setup
  public void setUp() {
    Trial trial = new Trial(Workload.OVER, VARIANT, ROWS);
    int keys = ROWS_PER_WINDOW / rowsPerGroup;
    Plan written = plan(trial, WINDOWS.formatted(keys) + operator.sql);
    OptionalLong latenessMicros = OptionalLong.of(1000L * VARIANT.delayMillis());
    Plan live = Updates.of(written, table -> false, latenessMicros).shown();
    input = Traffic.intoLast(operator.kind, Planner.stages(live), trial, crowd, keys);
  }

  @Benchmark
  public void run(Blackhole sink) {
    input.run(sink);
  }
}
