package dev.strum.benchmarks.micro;

import dev.strum.benchmarks.workload.Trial;
import dev.strum.benchmarks.workload.Variant;
import dev.strum.benchmarks.workload.Workload;
import dev.strum.engine.plan.Step;
import dev.strum.engine.planner.Planner;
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
  private static final String KEYED =
      "WITH keyed AS (SELECT MOD(sensor, %2$d) AS sensor, ts, temp, hum FROM readings) ";

  /**
   * A query for each kind of walk, with {@code %d} for the length and {@code %2$d} for the keys.
   */
  public enum Example {
    OVER_ROWS(
        "SELECT AVG(temp) OVER (PARTITION BY sensor ORDER BY ts ROWS %d PRECEDING) FROM keyed"),
    OVER_RANGE(
        "SELECT MAX(temp) OVER (PARTITION BY sensor ORDER BY ts RANGE INTERVAL '%d00' MILLISECOND PRECEDING) FROM keyed"),
    LAG("SELECT LAG(temp, %d) OVER (PARTITION BY sensor ORDER BY ts) FROM keyed"),
    EMA("SELECT EMA(temp, INTERVAL '%d' SECOND) OVER (PARTITION BY sensor ORDER BY ts) FROM keyed"),
    KEEP_FIRST(
        "SELECT temp FROM keyed QUALIFY ROW_NUMBER() OVER (PARTITION BY sensor ORDER BY ts) = 1"),
    WINDOW_TOP(
        """
        SELECT sensor FROM TUMBLE(TABLE keyed, DESCRIPTOR(ts), INTERVAL '10' SECOND)
        QUALIFY ROW_NUMBER() OVER (PARTITION BY sensor / 100, window_end ORDER BY temp DESC) <= %d
        """),
    SESSION(
        """
        SELECT sensor, AVG(temp)
        FROM SESSION(TABLE keyed PARTITION BY sensor, DESCRIPTOR(ts), INTERVAL '%d0' MILLISECOND)
        GROUP BY sensor, window_start, window_end
        """),
    SESSION_ROWS(
        "SELECT temp, window_end FROM SESSION(TABLE keyed PARTITION BY sensor, DESCRIPTOR(ts), INTERVAL '%d0' MILLISECOND)"),
    ASOF(
        """
        SELECT a.temp, b.hum FROM keyed a ASOF JOIN (SELECT MOD(sensor, %2$d) AS sensor, ts, hum FROM others) b
        MATCH_CONDITION a.ts >= b.ts ON a.sensor = b.sensor
        """),
    MATCH(
        """
        SELECT * FROM keyed MATCH_RECOGNIZE (PARTITION BY sensor ORDER BY ts MEASURES dry.hum AS hum
          PATTERN (hot between_them*? dry) WITHIN INTERVAL '%d00' MILLISECOND
          DEFINE hot AS temp > 30, dry AS hum < 1)
        """),
    MATCH_BY_EARLIER_ROWS(
        """
        SELECT * FROM keyed MATCH_RECOGNIZE (PARTITION BY sensor ORDER BY ts MEASURES up.temp AS temp
          AFTER MATCH SKIP PAST LAST ROW PATTERN (top down+ up) WITHIN INTERVAL '%d' SECOND
          DEFINE down AS down.temp < top.temp, up AS up.temp > top.temp)
        """),
    FILL(
        """
        SELECT temp FROM FILL(TABLE keyed PARTITION BY sensor, DESCRIPTOR(ts),
          INTERVAL '0.1' SECOND, INTERVAL '%d' SECOND, 'linear')
        """),
    SILENCE("SELECT * FROM SILENCE(TABLE keyed, DESCRIPTOR(sensor), INTERVAL '%d00' MILLISECOND)");

    private final String sql;

    Example(String sql) {
      this.sql = sql;
    }
  }

  @Param public Example walk;

  @Param({"10", "100"})
  public int length;

  /**
   * The fewer have rows enough to fill long frames. Of the more, even a tenth outnumber the rows of
   * a batch, so that no crowd gains by rows that share their key's work.
   */
  @Param({"10000", "100000"})
  public int keys;

  @Param({"FEW", "MANY"})
  public Crowd crowd;

  private Traffic.Arriving input;

  @Setup
  public void setUp() {
    Trial trial =
        new Trial(
            walk == Example.ASOF ? Workload.INTERVAL_JOIN : Workload.OVER,
            Variant.MILLION_KEYS,
            ROWS);
    String select = (KEYED + walk.sql).formatted(length, keys);
    input =
        Traffic.into(
            Step.Sequence.class::isInstance,
            Planner.stages(plan(trial, select)),
            trial,
            crowd,
            keys);
  }

  @Benchmark
  public void run(Blackhole sink) {
    input.run(sink);
  }
}
