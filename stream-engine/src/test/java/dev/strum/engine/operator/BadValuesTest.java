package dev.strum.engine.operator;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strum.columns.Batch;
import dev.strum.columns.LongColumn;
import dev.strum.columns.Schema;
import dev.strum.columns.Type;
import dev.strum.columns.UserException;
import dev.strum.columns.UserException.Category;
import dev.strum.columns.Values;
import dev.strum.columns.Watermarks;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Stage;
import dev.strum.engine.plan.Statement;
import dev.strum.engine.planner.Planner;
import dev.strum.engine.sql.SqlCompiler;
import dev.strum.engine.state.Memory;
import dev.strum.engine.task.Pipeline;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongPredicate;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BadValuesTest {
  private static final String TABLES =
      """
      CREATE TABLE t (k INT, x INT, ts TIMESTAMP(3), WATERMARK FOR ts AS ts);
      CREATE VIEW w AS SELECT * FROM TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '10' SECOND);
      """;
  private static final long SECOND = 1_000_000;
  private static final long BIG = Integer.MAX_VALUE;

  private final List<String> rejected = new ArrayList<>();
  private Rejects rejects = (row, cause) -> rejected.add(row + " " + cause.category());

  @Test
  void aProjectionLeavesOutTheRow() {
    assertThat(run("SELECT k, 10 / x, x + 1 FROM t", 1, 5, 2, 0, 3, BIG, 4, 2))
        .containsExactly("1 2 6", "4 5 3");
    assertThat(rejected)
        .containsExactly("{\"k\":2,\"x\":0} BAD_VALUE", "{\"k\":3,\"x\":2147483647} OVERFLOW");
  }

  @Test
  void aFilterLeavesOutTheRow() {
    assertThat(run("SELECT k FROM t WHERE CAST(x AS TINYINT) > 1", 1, 5, 2, 300, 3, 1))
        .containsExactly("1");
    assertThat(rejected).singleElement().asString().startsWith("{\"k\":2,\"x\":300}");
  }

  @Test
  void aRowThatTheFilterDropsIsNoReject() {
    assertThat(run("SELECT 10 / x FROM t WHERE k > 1", 1, 0, 2, 0, 3, 1)).containsExactly("10");
    assertThat(rejected).singleElement().asString().contains("\"k\":2");
  }

  @Test
  void aJoinLeavesOutThePair() {
    String join =
        "SELECT a.x, b.x FROM w a LEFT JOIN w b"
            + " ON a.window_end = b.window_end AND a.k = b.k AND 10 / (a.x - b.x) > 0";
    assertThat(run(join, 1, 1, 1, 2, 1, 3)).containsExactly("1 null", "2 1", "3 1", "3 2");
    assertThat(rejected).hasSize(3).anyMatch(row -> row.matches(".*\"x\":2,.*\"x_2\":2}.*"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ", COUNT(DISTINCT x) - 1"})
  void anAggregatesArgumentLeavesOutTheRow(String more) {
    String sums = "SELECT COUNT(*), SUM(10 / x)%s FROM w GROUP BY window_end".formatted(more);
    assertThat(run(sums, 1, 5, 1, 0, 1, 2)).containsExactly(more.isEmpty() ? "2 7" : "2 7 1");
    assertThat(rejected).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"COUNT(*)", "COUNT(DISTINCT x)"})
  void anAggregatesResultLeavesOutTheGroup(String count) {
    String sums = "SELECT k, SUM(x), %s FROM w GROUP BY k, window_end".formatted(count);
    assertThat(run(sums, 1, 5, 2, BIG, 2, 1, 3, 7)).containsExactly("1 5 1", "3 7 1");
    assertThat(rejected)
        .containsExactly("{\"k\":2,\"window_end\":\"1970-01-01T00:00:10.000\"} OVERFLOW");
  }

  @Test
  void aSliceStillCountsInItsOtherWindows() {
    String sums =
        "SELECT SECOND(window_end), SUM(x)"
            + " FROM HOP(TABLE t, DESCRIPTOR(ts), INTERVAL '1' SECOND, INTERVAL '2' SECOND)"
            + " GROUP BY window_end";
    assertThat(run(sums, 1, BIG, 1, 1, 1, 2)).containsExactly("1 " + BIG, "3 3", "4 2");
    assertThat(rejected).singleElement().asString().contains("00:00:02");
  }

  @Test
  void aWindowBeforeTheFirstYearIsLeftOut() {
    String starts =
        "SELECT window_start FROM TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '3000000' DAY,"
            + " INTERVAL '1' DAY) GROUP BY window_start";
    assertThat(run(starts, 1, 1)).isEmpty();
    assertThat(rejected).hasSize(1);
  }

  @Test
  void failStopsAtTheFirst() {
    rejects = Rejects.FAIL;
    assertThatThrownBy(() -> run("SELECT x + 1 FROM t", 1, BIG))
        .isInstanceOf(UserException.class)
        .hasMessage("2147483647 + 1 overflows INT");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 50, 2000})
  void theWorkIsInStepWithTheRows(int rowsPerBadRow) {
    long[] values = new Random(1).longs(Batch.TARGET_ROWS, 0, 1L << 40).toArray();
    LongPredicate isBad = value -> value % rowsPerBadRow == 0;
    LongAdder rowsTried = new LongAdder();
    List<Long> given = new ArrayList<>();

    sieve()
        .apply(
            new Batch(List.of(LongColumn.of(values)), values.length, 7),
            rows -> {
              rowsTried.add(rows.size());
              if (Arrays.stream(rows.longs(0)).anyMatch(isBad)) {
                throw new UserException(Category.BAD_VALUE, "bad");
              }
              return rows;
            })
        .forEachRemaining(
            rows -> {
              assertThat(rows.watermark()).isEqualTo(7);
              Arrays.stream(rows.longs(0)).forEach(given::add);
            });

    assertThat(given).isEqualTo(Arrays.stream(values).filter(isBad.negate()).boxed().toList());
    assertThat(rejected)
        .isNotEmpty()
        .isEqualTo(
            Arrays.stream(values)
                .filter(isBad)
                .mapToObj("{\"n\":%d} BAD_VALUE"::formatted)
                .toList());
    assertThat(rowsTried.sum()).isLessThanOrEqualTo(5L * values.length);
  }

  @Test
  void rowsThatFailOnlyTogetherAreGivenApart() {
    List<Integer> sizes = new ArrayList<>();

    sieve()
        .apply(
            new Batch(List.of(LongColumn.of(new long[40])), 40),
            rows -> {
              if (rows.size() > 10) {
                throw new UserException(Category.LIMIT_EXCEEDED, "too much text");
              }
              return rows;
            })
        .forEachRemaining(rows -> sizes.add(rows.size()));

    assertThat(sizes).containsExactly(10, 10, 10, 10);
    assertThat(rejected).isEmpty();
  }

  private Sieve sieve() {
    return new Sieve(Schema.of(new Schema.Field("n", Type.BIGINT)), rejects);
  }

  /** The sorted result over a row each second, given as its k and its x. */
  private List<String> run(String query, long... cells) {
    int size = cells.length / 2;
    Batch table =
        new Batch(
            List.of(
                LongColumn.of(LongStream.range(0, size).map(i -> cells[2 * (int) i]).toArray()),
                LongColumn.of(LongStream.range(0, size).map(i -> cells[2 * (int) i + 1]).toArray()),
                LongColumn.of(LongStream.range(0, size).map(i -> i * SECOND).toArray())),
            size);
    Plan plan =
        ((Statement.Select) new SqlCompiler(any -> {}).compile(TABLES + query, "test").get(0))
            .plan();
    List<List<Batch>> outputs = new ArrayList<>();
    for (Stage stage : Planner.stages(plan)) {
      Pipeline pipeline = new Pipeline(stage.steps(), Memory.unlimited(), new LongAdder(), rejects);
      List<Batch> output = new ArrayList<>();
      if (stage.origin() instanceof Stage.Read read) {
        pipeline.process(0, table.select(read.scan().columns())).forEachRemaining(output::add);
      }
      for (Stage.Exchange exchange : stage.exchanges()) {
        for (Batch batch : outputs.get(exchange.stage())) {
          pipeline.process(exchange.input(), batch).forEachRemaining(output::add);
        }
      }
      pipeline.advance(Watermarks.END).forEachRemaining(output::add);
      outputs.add(output);
    }
    return outputs.get(outputs.size() - 1).stream()
        .flatMap(batch -> Values.toRows(plan.schema().types(), batch).stream())
        .map(row -> row.stream().map(String::valueOf).collect(joining(" ")))
        .sorted()
        .toList();
  }
}
