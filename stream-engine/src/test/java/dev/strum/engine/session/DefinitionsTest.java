package dev.strum.engine.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strum.columns.UserException;
import dev.strum.engine.plan.Statement;
import dev.strum.engine.rights.Rights;
import dev.strum.engine.session.execution.Cancellation;
import dev.strum.engine.session.execution.OutsideTables;
import dev.strum.engine.session.execution.Settings;
import dev.strum.engine.sql.SqlCompiler;
import dev.strum.engine.stream.StreamOptions;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What statements leave on a ring, as later sessions see it. */
@Timeout(60)
class DefinitionsTest {
  private static final String STREAM =
      "CREATE STREAM s (k INT, t TIMESTAMP(3), WATERMARK FOR t AS t);";
  private static final String COUNTS =
      """
      CREATE STREAM counts WITH ('parallelism' = '2') AS
      SELECT k, window_start, COUNT(*) AS n FROM TUMBLE(TABLE s, DESCRIPTOR(t), INTERVAL '1' MINUTE)
      GROUP BY k, window_start;""";

  private final TestNode node = new TestNode();

  @BeforeEach
  void createStream() {
    node.run(STREAM);
  }

  @AfterEach
  void stop() {
    node.close();
  }

  @Test
  void aScriptWithAFaultChangesNothing() {
    assertThatThrownBy(() -> node.run("CREATE STREAM t (v INT); DROP STREAM s; SELECT w FROM t"))
        .hasMessageContaining("unknown column");
    assertThat(node.run("SHOW TABLES")).containsExactly("s|stream");
  }

  @Test
  void aQueryThatTheRingRefusesLeavesNoStream() {
    String huge = "CREATE STREAM t AS SELECT '%s' AS text FROM s".formatted("x".repeat(300_000));
    assertThatThrownBy(() -> node.run(huge)).isInstanceOf(UserException.class);
    assertThat(node.run("SHOW TABLES; SHOW QUERIES")).containsExactly("s|stream");
  }

  @ParameterizedTest
  @ValueSource(strings = {"k", "k, t"})
  void aCreateThatWasCutShortCanBeRunAgain(String columns) throws InterruptedException {
    leaveResultWithoutQuery();
    Client client =
        node.start(
            "CREATE STREAM IF NOT EXISTS r AS SELECT %s FROM s;".formatted(columns)
                + "INSERT INTO s VALUES (7, '2024-01-01'); SELECT k FROM r");
    assertThat(client.awaitRows(1)).containsExactly("7");
    client.cancel();
  }

  @Test
  void aCreateThatWasCutShortCanBeDropped() {
    leaveResultWithoutQuery();
    assertThat(node.run("DROP STREAM r; SHOW TABLES")).containsExactly("s|stream");
  }

  @Test
  void aLastingInsertIsNamedShownAndDropped() {
    Client insert = node.start("CREATE STREAM t (k INT); INSERT INTO t SELECT k FROM s").join();
    assertThat(insert.notices()).singleElement().asString().contains("DROP QUERY insert_t_1");
    assertThat(node.run("SHOW QUERIES")).singleElement().asString().startsWith("insert_t_1|");
    assertThatThrownBy(() -> node.run("INSERT INTO t SELECT k FROM s"))
        .hasMessageContaining("already runs");
    assertThatThrownBy(() -> node.run("DROP STREAM s")).hasMessageContaining("insert_t_1");
    node.run("INSERT INTO s VALUES (1, '2024-01-01')");
    TestNode.await(() -> !node.snapshot("TABLE t").isEmpty());
    assertThat(node.run("DROP QUERY Insert_T_1; DROP STREAM s; SHOW QUERIES")).isEmpty();
    assertThat(node.snapshot("TABLE t")).containsExactly("1");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "CREATE STREAM q AS TABLE r",
        "CREATE STREAM q AS TABLE r_rejects",
        "INSERT INTO r SELECT k FROM s"
      })
  void aDropThatWasCheckedBeforeAQueryBeganIsRefused(String query) {
    node.run("CREATE STREAM r (k INT)");
    Statement drop = bind("DROP STREAM r");
    node.run(query);
    assertThatThrownBy(() -> apply(drop)).hasMessageContaining("has just begun to use it");
    assertThat(node.run("SHOW TABLES")).contains("r|stream");
  }

  @ParameterizedTest
  @ValueSource(strings = {"CREATE STREAM q AS TABLE r", "INSERT INTO r SELECT k FROM s"})
  void aQueryThatWasCheckedBeforeADropLeavesNothing(String query) {
    node.run("CREATE STREAM r (k INT)");
    Statement start = bind(query);
    node.run("DROP STREAM r");
    assertThatThrownBy(() -> apply(start)).hasMessageContaining("dropped");
    assertThat(node.run("SHOW TABLES; SHOW QUERIES")).containsExactly("s|stream");
  }

  @Test
  void ofADropAndACreateAtOnceExactlyOneSucceeds() {
    for (int round = 0; round < 10; round++) {
      node.run("CREATE STREAM r AS TABLE s");
      List<Statement> race = List.of(bind("CREATE STREAM q AS TABLE r"), bind("DROP STREAM r"));
      var outcomes =
          race.stream()
              .map(each -> node.engine.definitions().apply(each, new Settings(1)))
              .map(outcome -> outcome.handle((done, failure) -> failure == null))
              .toList();
      assertThat(outcomes).map(CompletableFuture::join).containsExactlyInAnyOrder(true, false);
      node.run("DROP STREAM IF EXISTS q; DROP STREAM IF EXISTS r");
    }
  }

  @Test
  void aResultKeepsTimeSoThatItsWindowsCloseAtOnce() throws InterruptedException {
    Client hours =
        node.start(
            COUNTS
                + """
                INSERT INTO s VALUES (1, '2024-01-01 00:00:30'), (2, '2024-01-01 00:59:30');
                ALTER STREAM s ADVANCE TO '2024-01-01 01:00:00';
                SELECT window_end, SUM(n) FROM TUMBLE(TABLE counts, DESCRIPTOR(window_start), INTERVAL '1' HOUR)
                GROUP BY window_end""");
    assertThat(hours.awaitRows(1)).containsExactly("2024-01-01T01:00|2");
    hours.cancel();
  }

  @Test
  void showsStreamsQueriesAndTasks() {
    node.run(COUNTS + "INSERT INTO s VALUES (1, '2024-01-01 00:00:30'), (2, NULL)");
    node.run("ALTER STREAM s SET ('retention' = '30 d')");
    TestNode.await(() -> node.run("SHOW QUERIES").get(0).startsWith("counts|running|local|"));
    List<String> streams = node.run("SHOW STREAMS");
    assertThat(streams.get(0)).startsWith("counts|1|counts|null|");
    assertThat(streams.get(1))
        .startsWith("s|1|null|30 d|2024-01-01T00:00:30|1|0|1|0|")
        .endsWith("|local");
    TestNode.await(() -> node.run("SHOW TASKS FOR counts").size() == 3);
    List<String> tasks = node.run("SHOW TASKS FOR counts");
    assertThat(tasks.get(0)).contains("|1|read s", "|local|null|null|");
    assertThat(tasks.get(1)).contains("|2|from stage 1 by key", "|local|0|63|");
    assertThat(tasks.get(2)).contains("|local|64|127|");
    assertThat(node.run("DROP STREAM counts; DROP STREAM s; SHOW STREAMS; SHOW QUERIES")).isEmpty();
  }

  @Test
  void retentionAndIdleTimeoutCanBeTurnedOff() {
    node.run("ALTER STREAM s SET ('retention' = '1 d', 'idle-timeout' = '1 h')");
    node.run("ALTER STREAM s SET ('retention' = 'none', 'idle-timeout' = 'NONE')");
    StreamOptions options = StreamOptions.of(node.engine.streams().find("s").join().orElseThrow());
    assertThat(options.retentionMicros()).isEmpty();
    assertThat(options.idleTimeoutMicros()).isEmpty();
  }

  @Test
  void aQuietAlarmDoesNotBlameAStreamWhoseTimeMoves() {
    node.run("CREATE STREAM ticks (ts TIMESTAMP(3), WATERMARK FOR ts AS ts)");
    node.run(
        """
        CREATE STREAM alarm AS SELECT COUNT(*) AS n
        FROM TABLE(TUMBLE(TABLE ticks, DESCRIPTOR(ts), INTERVAL '1' SECOND))
        GROUP BY window_start, window_end HAVING COUNT(*) > 5""");
    AtomicInteger seconds = new AtomicInteger();
    TestNode.await(
        () -> {
          Instant next = Instant.ofEpochSecond(seconds.incrementAndGet());
          node.run("INSERT INTO ticks VALUES (CAST('%s' AS TIMESTAMP(3)))".formatted(next));
          return node.run("SHOW QUERIES").get(0).endsWith("the watermark of ticks is moving");
        });
  }

  @Test
  void aFilterDoesNotSayThatItWaitsForTheWatermark() {
    node.run("CREATE STREAM q AS SELECT * FROM s WHERE k > 1");
    TestNode.await(() -> node.run("SHOW QUERIES").get(0).startsWith("q|running|"));
    assertThat(node.run("SHOW QUERIES").get(0)).endsWith("rows of s that give a result");
  }

  @Test
  void explainsALastingQuery() {
    assertThat(node.run("EXPLAIN " + COUNTS + "SHOW QUERIES"))
        .singleElement()
        .asString()
        .contains("hold the watermark back by 59.999 s")
        .endsWith("lasting query, into counts with event time window_start");
  }

  private Statement bind(String sql) {
    Venue venue = new Venue.OnNode(node.engine, new Client());
    RingView ring =
        new RingView(venue, new OutsideTables(Map.of()), Rights.ALL, false, new Cancellation());
    return new SqlCompiler(table -> {}).check(sql, "test", ring, 0).bind(0).orElseThrow();
  }

  private void apply(Statement statement) {
    node.engine.definitions().apply(statement, new Settings(1)).join();
  }

  private void leaveResultWithoutQuery() {
    List<Statement> statements =
        new SqlCompiler(table -> {}).compile(STREAM + "CREATE STREAM r AS SELECT k FROM s", "");
    node.engine.streams().create(((Statement.StartQuery) statements.get(1)).target()).join();
  }
}
