package dev.strum.benchmarks.micro;

import dev.strum.benchmarks.workload.Trial;
import dev.strum.benchmarks.workload.Variant;
import dev.strum.benchmarks.workload.Workload;
import dev.strum.engine.plan.Stage;
import dev.strum.engine.plan.Step;
import dev.strum.engine.planner.Planner;
import java.util.List;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.infra.Blackhole;

/**
 * The operators on each key's rows in order, fed as in {@link OperatorBenchmark}. The cost of a row
 * should grow neither with the {@link Crowd} nor with {@link #length}, which is that of a frame, a
 * pattern's window or a gap.
 */
public class SequenceBenchmark extends RowBenchmark {
  /** A query for each kind of walk, with {@code %d} for the length. */
  public enum Example {
    OVER_ROWS(
        "SELECT AVG(temp) OVER (PARTITION BY sensor ORDER BY ts ROWS %d PRECEDING) FROM readings"),
    OVER_RANGE(
        "SELECT MAX(temp) OVER (PARTITION BY sensor ORDER BY ts RANGE INTERVAL '%d00' MILLISECOND PRECEDING) FROM readings"),
    LAG("SELECT LAG(temp, %d) OVER (PARTITION BY sensor ORDER BY ts) FROM readings"),
    EMA(
        "SELECT EMA(temp, INTERVAL '%d' SECOND) OVER (PARTITION BY sensor ORDER BY ts) FROM readings"),
    KEEP_FIRST(
        "SELECT temp FROM readings QUALIFY ROW_NUMBER() OVER (PARTITION BY sensor ORDER BY ts) = 1"),
    WINDOW_TOP(
        """
        SELECT sensor FROM TUMBLE(TABLE readings, DESCRIPTOR(ts), INTERVAL '10' SECOND)
        QUALIFY ROW_NUMBER() OVER (PARTITION BY sensor / 100, window_end ORDER BY temp DESC) <= %d
        """),
    SESSION(
        """
        SELECT sensor, AVG(temp)
        FROM SESSION(TABLE readings PARTITION BY sensor, DESCRIPTOR(ts), INTERVAL '%d0' MILLISECOND)
        GROUP BY sensor, window_start, window_end
        """),
    SESSION_ROWS(
        "SELECT temp, window_end FROM SESSION(TABLE readings PARTITION BY sensor, DESCRIPTOR(ts), INTERVAL '%d0' MILLISECOND)"),
    ASOF(
        "SELECT a.temp, b.hum FROM readings a ASOF JOIN others b MATCH_CONDITION a.ts >= b.ts ON a.sensor = b.sensor"),
    MATCH(
        """
        SELECT * FROM readings MATCH_RECOGNIZE (PARTITION BY sensor ORDER BY ts MEASURES dry.hum AS hum
          PATTERN (hot between_them*? dry) WITHIN INTERVAL '%d00' MILLISECOND
          DEFINE hot AS temp > 30, dry AS hum < 1)
        """),
    MATCH_BY_EARLIER_ROWS(
        """
        SELECT * FROM readings MATCH_RECOGNIZE (PARTITION BY sensor ORDER BY ts MEASURES up.temp AS temp
          AFTER MATCH SKIP PAST LAST ROW PATTERN (top down+ up) WITHIN INTERVAL '%d' SECOND
          DEFINE down AS down.temp < top.temp, up AS up.temp > top.temp)
        """),
    FILL(
        """
        SELECT temp FROM FILL(TABLE readings PARTITION BY sensor, DESCRIPTOR(ts),
          INTERVAL '0.1' SECOND, INTERVAL '%d' SECOND, 'linear')
        """),
    SILENCE(
        "SELECT * FROM SILENCE(TABLE readings, DESCRIPTOR(sensor), INTERVAL '%d00' MILLISECOND)");

    private final String sql;

    Example(String sql) {
      this.sql = sql;
    }
  }

  @Param public Example walk;

  @Param({"10", "100"})
  public int length;

  @Param({"FEW", "MANY"})
  public Crowd crowd;

  private Traffic.Arriving input;

  @Setup
  public void setUp() {
    Trial trial =
        new Trial(
            walk == Example.ASOF ? Workload.INTERVAL_JOIN : Workload.OVER, Variant.PLAIN, ROWS);
    List<Stage> stages = Planner.stages(plan(trial, walk.sql.formatted(length)));
    input =
        Traffic.into(
            Step.Sequence.class::isInstance, stages, trial, crowd, trial.variant().sensors());
  }

  @Benchmark
  public void run(Blackhole sink) {
    input.run(sink);
  }
}
