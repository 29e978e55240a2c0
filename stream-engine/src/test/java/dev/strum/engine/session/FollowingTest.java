package dev.strum.engine.session;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.strum.columns.UserException;
import dev.strum.engine.rights.Rights;
import dev.strum.engine.session.execution.Script;
import dev.strum.engine.sql.SqlCompiler;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A SELECT on a node's streams: how it follows, ends and resumes. */
@Timeout(60)
class FollowingTest {
  private static final String COUNTS =
      """
      SELECT window_start, k, COUNT(*) FROM TUMBLE(TABLE s, DESCRIPTOR(t), INTERVAL '10' SECOND)
      GROUP BY window_start, k""";
  private static final String PAIRS = "SELECT a.k FROM s a JOIN s b ON a.t = b.t";

  private final TestNode node = new TestNode();

  @BeforeEach
  void createStream() {
    node.run(
        """
        CREATE STREAM s (k INT, t TIMESTAMP(3), WATERMARK FOR t AS t)
        WITH ('partitions' = '3', 'key' = 'k')""");
  }

  @AfterEach
  void stop() {
    node.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"TABLE s", COUNTS, PAIRS})
  void followsUntilItIsCancelled(String query) throws InterruptedException {
    Client client = node.start(query).awaitSink();
    insert(0, 1);
    advance();
    assertThat(client.awaitRows(1)).hasSize(1);
    assertThat(client.cancel()).isTrue();
    assertThat(client.openSinks()).isZero();
  }

  @Test
  void failsWhenItsStreamIsDropped() throws InterruptedException {
    Client client = node.start("TABLE s").awaitSink();
    node.run("DROP STREAM s");
    assertThatThrownBy(client::join).isInstanceOf(UserException.class);
  }

  @ParameterizedTest
  @ValueSource(strings = {"TABLE s", COUNTS})
  void slowClientsHoldUpNobodyElse(String query) throws InterruptedException {
    insert(0, 5);
    advance();
    CompletableFuture<Boolean> gate = new CompletableFuture<>();
    List<Client> slow = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      Client client =
          new Client() {
            @Override
            void beforeRows() {
              gate.join();
            }
          };
      slow.add(
          client.start(node.engine.openSession(Rights.ALL), new Script(query, "slow")).awaitSink());
    }
    Client quick = node.start("CREATE STREAM result AS " + query + "; TABLE result");
    List<String> rows = quick.awaitRows(5);
    quick.cancel();
    gate.complete(true);
    for (Client client : slow) {
      assertThat(client.awaitRows(5)).containsExactlyInAnyOrderElementsOf(rows);
      client.cancel();
    }
  }

  @Test
  void resumesAStatelessQueryFromEveryCursor() throws InterruptedException {
    insert(0, 3);
    insert(3, 6);
    // One stored batch becomes several, so some cursors point into the middle of it.
    checkEveryCursor(
        """
        SELECT k, window_start FROM HOP(TABLE s, DESCRIPTOR(t), INTERVAL '1' SECOND, INTERVAL '5000' SECOND)
        WHERE k = 4 UNION ALL SELECT k, t FROM s""",
        5_006);
  }

  @Test
  void resumesWindowsFromEveryCursor() throws InterruptedException {
    Client live = node.start(COUNTS).awaitSink();
    for (int window = 0; window < 3; window++) {
      insert(window * 10, window * 10 + 10);
      node.run("ALTER STREAM s ADVANCE TO TO_TIMESTAMP_LTZ(%d, 0)".formatted(window * 10 + 10));
      live.awaitRows(window * 10 + 10);
    }
    live.cancel();
    List<String> all = live.rows();
    assertThat(live.marks()).hasSizeGreaterThan(3);
    for (Client.Mark mark : live.marks()) {
      Client resumed = node.resume(COUNTS, mark.cursor());
      assertThat(resumed.awaitRows(30 - mark.rows())).isEqualTo(all.subList(mark.rows(), 30));
      resumed.cancel();
    }
  }

  @Test
  void aTableThatAQueryFilledIsDeclaredAgainWithoutItsRows() {
    String create = "CREATE TABLE t WITH ('connector' = 'blackhole') AS SELECT 1 AS n";
    List<String> declarations = node.start(create).join().declarations();
    assertThat(declarations).containsExactly(create + " WITH NO DATA");
    assertThat(new SqlCompiler(table -> {}).compile(declarations.get(0), "test")).isEmpty();
  }

  @Test
  void resumingKeepsDeclarationsAndTheStartButRepeatsNothing() throws InterruptedException {
    String script =
        """
        CREATE STREAM other (k INT); INSERT INTO other VALUES (1); SHOW TABLES;
        CREATE VIEW v AS SELECT k * 10 FROM other; SET 'start' = 'now'; TABLE v""";
    Client first = node.start(script);
    TestNode.await(() -> !first.marks().isEmpty());
    first.cancel();
    assertThat(first.declarations())
        .containsExactly("CREATE VIEW v AS SELECT k * 10 FROM other", "SET 'start' = 'now'");
    node.run("INSERT INTO other VALUES (2)");
    Client second = node.resume(script, first.marks().get(0).cursor());
    assertThat(second.awaitRows(1)).containsExactly("20");
    second.cancel();
    assertThat(node.snapshot("TABLE other")).containsExactly("1", "2");
  }

  @Test
  void aResumedScriptChangesNothingAfterItsSelect() {
    String script = "TABLE s; INSERT INTO other VALUES (1)";
    node.run("CREATE STREAM other (k INT)");
    Client first = node.start(script);
    TestNode.await(() -> !first.marks().isEmpty());
    node.end("s");
    first.join();
    assertThatThrownBy(node.resume(script, first.marks().get(0).cursor())::join)
        .hasMessageContaining("may have taken effect");
    assertThat(node.snapshot("TABLE other")).containsExactly("1");
  }

  @Test
  void anIntervalJoinGivesNoCursor() throws InterruptedException {
    insert(0, 2);
    Client client = node.start(PAIRS);
    client.awaitRows(2);
    client.cancel();
    assertThat(client.marks()).isEmpty();
  }

  @Test
  void refusesACursorThatDoesNotFit() {
    Client client = node.start("TABLE s");
    TestNode.await(() -> !client.marks().isEmpty());
    client.cancel();
    ByteString cursor = client.marks().get(0).cursor();
    assertThatThrownBy(node.resume("TABLE s", ByteString.copyFromUtf8("noise"))::join)
        .isInstanceOf(UserException.class)
        .hasMessageContaining("cannot be resumed");
    assertThatThrownBy(node.resume("SELECT k FROM s", cursor)::join)
        .hasMessageContaining("another script");
    node.run("DROP STREAM s");
    createStream();
    assertThatThrownBy(node.resume("TABLE s", cursor)::join).hasMessageContaining("replaced");
  }

  @Test
  void aSnapshotCountsLateRowsAndEnds() {
    insert(25, 26);
    advance();
    assertThat(node.start("INSERT INTO s VALUES (25, '1970-01-01 00:00:21')").join().notices())
        .containsExactly("1 row was stored in s as late");
    assertThat(node.snapshot(COUNTS)).containsExactly("1970-01-01T00:00:20|25|2");
  }

  @Test
  void anIdleTimeoutClosesTheLastWindow() throws InterruptedException {
    insert(0, 1);
    Client client = node.start("SET 'idle-timeout' = '50 ms'; " + COUNTS);
    assertThat(client.awaitRows(1)).containsExactly("1970-01-01T00:00|0|1");
    client.cancel();
  }

  private void checkEveryCursor(String query, int count) throws InterruptedException {
    Client whole = node.start(query);
    List<String> all = whole.awaitRows(count);
    whole.cancel();
    assertThat(all).hasSize(count);
    for (Client.Mark mark : whole.marks()) {
      Client resumed = node.resume(query, mark.cursor());
      List<String> rest = resumed.awaitRows(count - mark.rows());
      resumed.cancel();
      assertThat(rest.stream().sorted().toList())
          .isEqualTo(all.subList(mark.rows(), count).stream().sorted().toList());
    }
  }

  /** A row for each second, with that as its key. */
  private void insert(int from, int to) {
    node.run(
        IntStream.range(from, to)
            .mapToObj(i -> "(%1$d, TO_TIMESTAMP_LTZ(%1$d, 0))".formatted(i))
            .collect(joining(", ", "INSERT INTO s VALUES ", "")));
  }

  private void advance() {
    node.run("ALTER STREAM s ADVANCE TO '1970-01-02'");
  }
}
