package dev.strum.engine.operator.sequence;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strum.columns.Batch;
import dev.strum.columns.LongColumn;
import dev.strum.columns.UserException;
import dev.strum.engine.harness.ListSource;
import dev.strum.engine.harness.MovingJob;
import dev.strum.engine.plan.Stage;
import dev.strum.engine.plan.Statement;
import dev.strum.engine.planner.Explanation;
import dev.strum.engine.planner.Planner;
import dev.strum.engine.sql.SqlCompiler;
import dev.strum.engine.state.Memory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Operators on ordered rows keep no more than they need, and do no work twice. */
class SequenceCostsTest {
  private static final int ROWS = 200_000;
  private static final int BATCH_ROWS = 1_000;

  /** A small part of what all the rows would take. */
  private static final long LITTLE_BYTES = 1 << 20;

  private static final String TABLE =
      "CREATE TABLE t (n BIGINT, ts TIMESTAMP(3), WATERMARK FOR ts AS ts) WITH ('connector' = 'any');";

  private long peakBytes;

  @Test
  void theTopOfAnOpenWindowKeepsFewRows() {
    String sql =
        """
        SELECT n FROM TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '1' DAY)
        QUALIFY %s() OVER (PARTITION BY window_end, MOD(n, 2) ORDER BY MOD(n, 50000) DESC) <= 2
        """;

    assertThat(run(sql.formatted("ROW_NUMBER")))
        .containsExactlyInAnyOrder(49_998L, 49_999L, 99_998L, 99_999L);
    assertThat(run(sql.formatted("RANK"))).hasSize(8);
    assertThat(peakBytes).isLessThan(LITTLE_BYTES);
  }

  @Test
  void aSessionThatNeverEndsKeepsOnlyItsSummary() {
    assertThat(
            run(
                "SELECT COUNT(*) FROM SESSION(TABLE t, DESCRIPTOR(ts), INTERVAL '1' SECOND) GROUP BY window_start, window_end"))
        .containsExactly((long) ROWS);
    assertThat(peakBytes).isLessThan(LITTLE_BYTES);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT SUM(n) OVER w, FIRST_VALUE(n) OVER w, COUNT(DISTINCT MOD(n, 9)) OVER w FROM t WINDOW w AS (ORDER BY ts)",
        "SELECT SUM(n) OVER (PARTITION BY n ORDER BY ts RANGE INTERVAL '0.1' SECOND PRECEDING) FROM t",
        "SELECT LAG(n, 5) OVER w, LEAD(n, 5) OVER w FROM t WINDOW w AS (PARTITION BY MOD(n, 9) ORDER BY ts)",
        "SELECT a.n FROM t a ASOF JOIN t b MATCH_CONDITION a.ts >= b.ts ON TRUE",
        "SELECT n FROM FILL(TABLE t PARTITION BY n, DESCRIPTOR(ts), INTERVAL '0.1' SECOND, INTERVAL '0.099' SECOND)"
      })
  void rowsThatCanNoLongerMatterAreFreed(String sql) {
    assertThat(run(sql)).hasSize(ROWS);
    assertThat(peakBytes).isLessThan(LITTLE_BYTES);
  }

  /** A window has many times the rows at which needless ones are first thinned out. */
  @ParameterizedTest
  @ValueSource(ints = {1, 7, 20_000})
  void aThinnedTopKeepsAllThatTieForItsLastPlace(int keys) {
    ToLongFunction<Long> score = n -> n * 7919 % 1009;
    List<Long> expected = new ArrayList<>();
    for (List<Long> rivals :
        LongStream.range(0, ROWS)
            .boxed()
            .collect(Collectors.groupingBy(n -> List.of(n % keys, n / 50_000)))
            .values()) {
      long[] scores = rivals.stream().mapToLong(score).sorted().toArray();
      long last = scores[Math.min(10, scores.length) - 1];
      rivals.stream().filter(n -> score.applyAsLong(n) <= last).forEach(expected::add);
    }

    List<Long> top =
        run(
            """
            SELECT n FROM TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '50' SECOND)
            QUALIFY RANK() OVER (PARTITION BY MOD(n, %d), window_end ORDER BY MOD(n * 7919, 1009)) <= 10
            """
                .formatted(keys));

    assertThat(top.stream().sorted().toList()).isEqualTo(expected.stream().sorted().toList());
  }

  /** Work in step with the frame or the run would take minutes. */
  @ParameterizedTest
  @Timeout(30)
  @ValueSource(
      strings = {
        "SELECT * FROM (SELECT MIN(n) OVER (ORDER BY ts ROWS 99999 PRECEDING) AS m FROM t) WHERE m = 100000",
        "SELECT * FROM t MATCH_RECOGNIZE (ORDER BY ts MEASURES b.n AS n PATTERN (a{3,} b) DEFINE a AS n <> 5, b AS n = 5 AND COUNT(a.n) = 5)",
        """
        SELECT * FROM t MATCH_RECOGNIZE (ORDER BY ts MEASURES c.n AS n AFTER MATCH SKIP PAST LAST ROW
          PATTERN (a b*? c) WITHIN INTERVAL '100' SECOND DEFINE c AS n = 199999)
        """
      })
  void aLongFrameOrRunCostsNoMoreForEachRow(String sql) {
    assertThat(run(sql)).hasSize(1);
  }

  @Test
  void aPatternWithTooManyWaysToFailIsGivenUp() {
    assertThatThrownBy(
            () ->
                run(
                    "SELECT * FROM t MATCH_RECOGNIZE (ORDER BY ts MEASURES c.n AS n PATTERN ((a | b){30} c) DEFINE c AS n < 0 AND c.n > a.n)"))
        .isInstanceOf(UserException.class)
        .hasMessageContaining("gave up");
  }

  @Test
  void explainSaysWhichStateHasNoBound() {
    assertThat(
            Explanation.of(
                stages("SELECT AVG(n) OVER (PARTITION BY n ORDER BY ts ROWS 9 PRECEDING) FROM t")))
        .contains(
            "over (AVG(n) of rows -9 to 0) for each n in order of ts, position; state is kept for every key, without bound");
    assertThat(
            Explanation.of(
                stages(
                    "SELECT * FROM t MATCH_RECOGNIZE (ORDER BY ts MEASURES a.n AS n PATTERN (a+? b) WITHIN INTERVAL '1' SECOND DEFINE b AS n = 0)")))
        .contains(
            "match (a{1,}? b) within 1 s in order of ts, position; state is freed as the watermark passes");
  }

  private static List<Stage> stages(String sql) {
    Statement select = new SqlCompiler(table -> {}).compile(TABLE + sql, "test").get(0);
    return Planner.stages(((Statement.Select) select).plan());
  }

  /** The first column of a query over rows that are numbered from 0 and a millisecond apart. */
  private List<Long> run(String sql) {
    List<Batch> batches = new ArrayList<>();
    for (long first = 0; first < ROWS; first += BATCH_ROWS) {
      long[] numbers = LongStream.range(first, first + BATCH_ROWS).toArray();
      long[] times = Arrays.stream(numbers).map(number -> 1000 * number).toArray();
      batches.add(
          new Batch(List.of(LongColumn.of(numbers), LongColumn.of(times)), BATCH_ROWS, times[0]));
    }
    List<Long> results = new ArrayList<>();
    MovingJob job =
        new MovingJob(
            stages(sql),
            read -> ListSource.of(read.scan(), ListSource.numbered(List.of(batches))),
            Memory.unlimited(),
            new Random(1),
            batch -> Arrays.stream(batch.longs(0), 0, batch.size()).forEach(results::add));
    job.run(0);
    peakBytes = Math.max(peakBytes, job.peakStateBytes());
    return results;
  }
}
