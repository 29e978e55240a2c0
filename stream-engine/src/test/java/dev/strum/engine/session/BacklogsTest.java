package dev.strum.engine.session;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strum.columns.Batch;
import dev.strum.columns.Values;
import dev.strum.engine.harness.TestMemory;
import dev.strum.engine.plan.Table;
import dev.strum.engine.query.Amender;
import dev.strum.engine.session.execution.Script;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Lateness, RECOMPUTE and OR REPLACE, as a session has them. */
@Timeout(60)
class BacklogsTest {
  private static final String COUNTS =
      """
      AS SELECT s, window_start, SUM(v) AS total%s
      FROM TABLE(TUMBLE(TABLE r, DESCRIPTOR(ts), INTERVAL '1' MINUTE)) GROUP BY s, window_start, window_end""";
  private static final String RECOMPUTE =
      "ALTER QUERY m RECOMPUTE FROM TIMESTAMP '2026-01-01 %s:00' TO TIMESTAMP '2026-01-01 %s:00'";

  private final TestNode node = new TestNode();

  @BeforeEach
  void createReadings() {
    node.run("CREATE STREAM r (s STRING, ts TIMESTAMP(3), v DOUBLE, WATERMARK FOR ts AS ts)");
  }

  @AfterEach
  void stop() {
    node.close();
  }

  @Test
  void rowsPastTheLatenessAreCountedAndRecomputeTakesThemIn() {
    node.run("CREATE STREAM m WITH ('allowed-lateness' = '1 h') " + COUNTS.formatted(""));
    send("06:00", "06:01", "08:00", "08:30");
    send("06:00", "06:01", "05:59", "08:00");
    assertThat(totals()).containsExactly("06:00|1.0", "06:01|1.0", "08:00|2.0");
    assertThat(node.engine.queries().status("m").join().lateRows()).isEqualTo(3);

    assertThat(recompute("06:00", "06:01")).endsWith("taken back: 1, added: 1");
    assertThat(totals()).containsExactly("06:00|2.0", "06:01|1.0", "08:00|2.0");
    assertThat(recompute("00:00", "23:00")).endsWith("taken back: 1, added: 2");
    assertThat(totals()).containsExactly("05:59|1.0", "06:00|2.0", "06:01|2.0", "08:00|2.0");
    assertThat(recompute("00:00", "23:00")).endsWith("taken back: 0, added: 0");
  }

  @Test
  void aWindowsTopRowIsGivenWhenDueAndThenCorrected() {
    node.run(
        """
        CREATE STREAM m WITH ('allowed-lateness' = '1 h') AS SELECT window_start, window_time, v AS total
          FROM TUMBLE(TABLE r, DESCRIPTOR(ts), INTERVAL '1' MINUTE)
          QUALIFY ROW_NUMBER() OVER (PARTITION BY window_start, window_end ORDER BY v DESC) = 1""");
    send("a", 1, "06:00");
    assertThat(totals()).isEmpty();
    send("a", 2, "06:00", "06:05");
    assertThat(totals()).containsExactly("06:00|2.0");
    send("a", 3, "06:00", "06:01");
    assertThat(totals()).containsExactly("06:00|3.0", "06:01|3.0");
    send("a", 1, "08:00");
    send("a", 4, "06:00");
    assertThat(totals()).containsExactly("06:00|3.0", "06:01|3.0", "06:05|2.0");
    assertThat(recompute("06:00", "06:01")).endsWith("taken back: 1, added: 1");
  }

  @Test
  void aRowWithNoMatchInItsWindowIsGivenWhenDueAndTakenBackForALateOne() {
    node.run(
        """
        CREATE VIEW w AS SELECT * FROM TUMBLE(TABLE r, DESCRIPTOR(ts), INTERVAL '1' MINUTE);
        CREATE STREAM m WITH ('allowed-lateness' = '1 h') AS SELECT a.window_start, b.v AS total
          FROM (SELECT * FROM w WHERE s = 'a') a LEFT JOIN (SELECT * FROM w WHERE s = 'b') b
          ON a.window_start = b.window_start AND a.window_end = b.window_end""");
    send("a", 1, "06:00");
    assertThat(totals()).isEmpty();
    send("a", 1, "06:05");
    assertThat(totals()).containsExactly("06:00|null");
    send("a", 1, "06:01");
    send("b", 2, "06:00");
    assertThat(totals()).containsExactly("06:00|2.0", "06:01|null");
  }

  @Test
  void distinctValuesOfAWindowAreGivenWhenDueAndThenCorrected() {
    node.run(
        """
        CREATE STREAM m WITH ('allowed-lateness' = '1 h') AS SELECT window_start, COUNT(DISTINCT v) AS total
          FROM TUMBLE(TABLE r, DESCRIPTOR(ts), INTERVAL '1' MINUTE) GROUP BY window_start, window_end""");
    send("a", 1, "06:00");
    assertThat(totals()).isEmpty();
    send("a", 1, "06:00", "06:05");
    assertThat(totals()).containsExactly("06:00|1");
    send("a", 2, "06:00", "06:01");
    assertThat(totals()).containsExactly("06:00|2", "06:01|1");
  }

  @Test
  void anAggregateThatCannotTakeRowsBackIsWorkedOutAgain() {
    node.run(
        """
        CREATE VIEW minutes AS SELECT window_time AS t, SUM(v) AS v
          FROM TUMBLE(TABLE r, DESCRIPTOR(ts), INTERVAL '1' MINUTE) GROUP BY window_start, window_end, window_time;
        CREATE STREAM m WITH ('allowed-lateness' = '3 h') AS SELECT window_start, APPROX_COUNT_DISTINCT(v) AS total
          FROM TUMBLE(TABLE minutes, DESCRIPTOR(t), INTERVAL '1' HOUR) GROUP BY window_start, window_end""");
    send("06:00", "06:00", "06:01", "07:30");
    assertThat(totals()).containsExactly("06:00|2");
    send("06:01");
    assertThat(totals()).containsExactly("06:00|1");
  }

  @Test
  void ofTwoRecomputationsOnlyTheLaterIsHeard() {
    node.run("CREATE STREAM m " + COUNTS.formatted(""));
    Amender earlier = node.engine.queries().amend("m").join();
    Amender later = node.engine.queries().amend("m").join();
    Table result = node.engine.streams().find("m").join().orElseThrow();
    Batch row =
        Values.toBatch(
            result.stored().types(),
            List.of(List.of("a", LocalDateTime.of(2026, 1, 1, 6, 0), 7.0)));
    assertThat(earlier.write(row).join()).isFalse();
    assertThat(later.write(row).join()).isTrue();
    assertThat(totals()).containsExactly("06:00|7.0");
  }

  @Test
  void aSpanWhoseRowsDoNotFitInMemoryIsRecomputedInParts() {
    String script =
        """
        CREATE STREAM r (s STRING, ts TIMESTAMP(3), v DOUBLE, WATERMARK FOR ts AS ts);
        CREATE STREAM m %s;
        ALTER STREAM r ADVANCE TO TIMESTAMP '2026-01-02 00:00:00';
        INSERT INTO r VALUES %s;
        %s""";
    String rows =
        IntStream.range(0, 240)
            .mapToObj(i -> "('%d', '2026-01-01 06:%02d:00', 1)".formatted(i / 60, i % 60))
            .collect(joining(", "));
    Session session = new Session(Map.of(), new TestMemory(8 << 10, 64 << 10).memory(), 1);
    Script all =
        new Script(
            script.formatted(COUNTS.formatted(""), rows, RECOMPUTE.formatted("06:00", "07:00")),
            "test");
    assertThat(new Client().start(session, all).join().notices())
        .contains("recomputed m: rows taken back: 0, added: 240");
  }

  @Test
  void aResultThatOnlyGrowsIsOnlyAddedTo() {
    node.run("CREATE STREAM m " + COUNTS.formatted(""));
    send("06:00", "08:00");
    send("05:00", "06:00");
    assertThat(recompute("05:00", "06:00")).endsWith("taken back: 0, added: 1");
    assertThatThrownBy(() -> recompute("05:00", "07:00"))
        .hasMessageContaining("'allowed-lateness'");
    assertThat(totals()).containsExactly("05:00|1.0", "06:00|1.0");
  }

  @Test
  void aLocalHourIsRecomputedFromInstantsThatLieOutsideIt() {
    node.run(
        """
        SET 'table.local-time-zone' = 'Asia/Tokyo';
        CREATE STREAM z (ts TIMESTAMP_LTZ(3), WATERMARK FOR ts AS ts);
        CREATE STREAM m WITH ('allowed-lateness' = '0 s') AS SELECT window_start, COUNT(*) AS total
          FROM TUMBLE(TABLE z, DESCRIPTOR(ts), INTERVAL '1' MINUTE) GROUP BY window_start, window_end;
        INSERT INTO z VALUES ('2026-01-01 06:00:10'), ('2026-01-01 08:00:10');
        INSERT INTO z VALUES ('2026-01-01 06:00:20')""");
    node.engine.queries().awaitInput("m", Duration.ofMinutes(1)).join();
    assertThat(recompute("06:00", "07:00")).endsWith("taken back: 1, added: 1");
    assertThat(totals()).containsExactly("06:00|2");
  }

  @Test
  void aReferenceIsNeitherHeldBackNorCutToTheSpan() {
    node.run(
        """
        CREATE STREAM weights (s STRING, ts TIMESTAMP(3), w DOUBLE, WATERMARK FOR ts AS ts, PRIMARY KEY (s) NOT ENFORCED);
        INSERT INTO weights VALUES ('a', '2020-01-01 00:00:00', 5);
        CREATE VIEW weighed AS SELECT r.ts, v * w AS v FROM r JOIN weights FOR SYSTEM_TIME AS OF PROCTIME() ON r.s = weights.s;
        CREATE STREAM m WITH ('allowed-lateness' = '1 h') AS SELECT window_start, SUM(v) AS total
          FROM TUMBLE(TABLE weighed, DESCRIPTOR(ts), INTERVAL '1' MINUTE) GROUP BY window_start, window_end""");
    send("06:00", "08:00", "08:30");
    send("06:00", "08:00");
    assertThat(totals()).containsExactly("06:00|5.0", "08:00|10.0");
    recompute("06:00", "07:00");
    assertThat(totals()).containsExactly("06:00|10.0", "08:00|10.0");
  }

  @Test
  void rowsThatHaveReadTheClockAreNeverTakenBack() {
    String stamped = COUNTS.formatted(", NOW() AS given");
    assertThatThrownBy(
            () -> node.run("CREATE STREAM m WITH ('allowed-lateness' = '1 h') " + stamped))
        .hasMessageContaining("NOW()");
    String marked = COUNTS.formatted(", CURRENT_WATERMARK(window_time) AS mark") + ", window_time";
    assertThatThrownBy(
            () -> node.run("CREATE STREAM m WITH ('allowed-lateness' = '1 h') " + marked))
        .hasMessageContaining("an updating input");
    node.run("CREATE STREAM m " + stamped);
    assertThatThrownBy(() -> recompute("05:00", "07:00"))
        .hasMessageContaining("it reads the clock");
  }

  @Test
  void aNewVersionAddsAColumnUnderItsReaders() throws InterruptedException {
    node.run("CREATE STREAM m " + COUNTS.formatted(""));
    Client reader = node.start("SELECT total FROM m").awaitSink();
    send("06:00", "06:01");
    node.run("CREATE OR REPLACE STREAM m " + COUNTS.formatted(", COUNT(*) AS n"));
    send("06:01", "06:02");
    assertThat(reader.awaitRows(2)).containsExactly("1.0", "2.0");
    assertThat(node.snapshot("SELECT total, n FROM m ORDER BY window_start"))
        .containsExactly("1.0|null", "2.0|2");
    assertThatThrownBy(() -> node.run("CREATE OR REPLACE STREAM m " + COUNTS.formatted("")))
        .hasMessageContaining("lacks the column \"n\" BIGINT, which would break its readers");
    reader.cancel();
  }

  @Test
  void aNewVersionMustTakeBackTheVeryRowsThatTheOldOneGave() {
    String totals =
        "STREAM m WITH ('parallelism' = '%d') AS SELECT s, SUM(v) * %d AS total FROM r GROUP BY s";
    node.run("CREATE " + totals.formatted(1, 2));
    send("06:00");
    assertThatThrownBy(() -> node.run("CREATE OR REPLACE " + totals.formatted(1, 3)))
        .hasMessageContaining("may change only its options");
    node.run("CREATE OR REPLACE " + totals.formatted(2, 2));
    send("06:01");
    assertThat(node.snapshot("SELECT s, total FROM m")).containsExactly("a|4.0");
  }

  @Test
  void aNewVersionsRetentionHoldsOnlyOnceItHasTakenOver() {
    String totals =
        "STREAM m WITH ('retention' = '%s') AS SELECT s, SUM(v) * %d AS t FROM r GROUP BY s";
    node.run("CREATE " + totals.formatted("30 d", 2));
    assertThatThrownBy(() -> node.run("CREATE OR REPLACE " + totals.formatted("1 s", 3)))
        .hasMessageContaining("was not replaced");
    assertThat(node.run("SHOW STREAMS").get(0)).startsWith("m|1|m|30 d|");
    node.run("CREATE OR REPLACE " + totals.formatted("7 d", 2));
    assertThat(node.run("SHOW STREAMS").get(0)).startsWith("m|1|m|7 d|");
  }

  @Test
  void aNewVersionGoesOnFromWhereTheSimulatorWas() {
    String both =
        """
        CREATE TABLE counter (n BIGINT) WITH ('connector' = 'datagen', 'rows-per-second' = '200',
          'fields.n.kind' = 'sequence', 'fields.n.start' = '1', 'fields.n.end' = '1000000');
        CREATE OR REPLACE STREAM m AS SELECT n, %d AS version FROM counter UNION ALL SELECT 0, 0 FROM r
        """;
    for (int version : List.of(1, 2)) {
      node.run(both.formatted(version));
      TestNode.await(() -> !node.snapshot("SELECT n FROM m WHERE version = " + version).isEmpty());
    }
    assertThat(node.snapshot("SELECT MIN(n), MAX(n) - COUNT(*), MAX(n) - COUNT(DISTINCT n) FROM m"))
        .containsExactly("1|0|0");

    node.run("CREATE STREAM more (n BIGINT)");
    assertThatThrownBy(() -> node.run(both.formatted(3) + "UNION ALL SELECT n, 0 FROM more"))
        .hasMessageContaining("its table counter cannot be read again");
  }

  private void send(String... times) {
    send("a", 1, times);
  }

  private void send(String sensor, int value, String... times) {
    node.run(
        Stream.of(times)
            .map(time -> "('%s', TIMESTAMP '2026-01-01 %s:10', %d)".formatted(sensor, time, value))
            .collect(joining(", ", "INSERT INTO r VALUES ", "")));
    node.engine.queries().awaitInput("m", Duration.ofMinutes(1)).join();
  }

  private String recompute(String from, String to) {
    return node.start(RECOMPUTE.formatted(from, to)).join().notices().get(0);
  }

  private List<String> totals() {
    return node.snapshot(
        "SELECT DATE_FORMAT(window_start, 'HH:mm'), total FROM m ORDER BY window_start");
  }
}
