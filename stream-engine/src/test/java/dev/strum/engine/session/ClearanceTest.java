package dev.strum.engine.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strum.engine.rights.Grant;
import dev.strum.engine.rights.Rights;
import dev.strum.engine.session.execution.Script;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The roundabout ways to a stream that a client may not read. */
@Timeout(60)
class ClearanceTest {
  private static TestNode node;

  @BeforeAll
  static void start() {
    node = new TestNode();
    node.run(
        """
        CREATE STREAM pay (k INT, v INT, t TIMESTAMP(3), WATERMARK FOR t AS t) WITH ('key' = 'k');
        CREATE STREAM mine (k INT, v INT, t TIMESTAMP(3), WATERMARK FOR t AS t);
        CREATE STREAM layoffs AS SELECT * FROM mine;
        CREATE STREAM counts WITH ('on-overload' = 'shed') AS
          SELECT window_start, COUNT(*) AS n
          FROM TUMBLE(TABLE pay, DESCRIPTOR(t), INTERVAL '1' DAY)
          GROUP BY window_start, window_end""");
  }

  @AfterAll
  static void stop() {
    node.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "TABLE pay_REJECTS",
        "WITH w AS (SELECT k FROM pay) SELECT * FROM w",
        "SELECT k FROM mine UNION ALL SELECT k FROM pay",
        "SELECT k FROM mine EXCEPT SELECT k FROM pay",
        "SELECT (SELECT MAX(v) FROM pay) FROM mine",
        "SELECT k FROM mine m WHERE NOT EXISTS (SELECT 1 FROM pay p WHERE p.k = m.k)",
        "SELECT p.v FROM mine m JOIN pay FOR SYSTEM_TIME AS OF m.t AS p ON p.k = m.k",
        "SELECT v FROM TUMBLE(TABLE pay, DESCRIPTOR(t), INTERVAL '1' DAY)",
        "SELECT p.v FROM mine m, LATERAL (SELECT v FROM pay WHERE k = m.k) p",
        "CREATE TABLE nowhere WITH ('connector' = 'blackhole') AS SELECT v FROM pay",
        "INSERT INTO mine SELECT * FROM pay",
        "CREATE STREAM mine_too AS SELECT * FROM pay",
        "CREATE OR REPLACE STREAM layoffs AS SELECT * FROM pay",
        "ALTER QUERY counts RECOMPUTE FROM TIMESTAMP '2024-01-01 00:00:00' TO TIMESTAMP '2024-01-02 00:00:00'"
      })
  void aSenderCannotReadItsStream(String script) {
    String grants = "ingest:stream:pay admin:stream:mine* admin:stream:counts admin:stream:layoffs";
    assertThatThrownBy(() -> run(grants, script)).hasMessageContaining("query:stream:pay");
  }

  @Test
  void aHintCannotTurnAHarmlessTableIntoAFile() {
    String script =
        """
        CREATE TABLE made (a INT) WITH ('connector' = 'datagen');
        SELECT * FROM made /*+ OPTIONS('connector' = 'filesystem', 'path' = 'a', 'format' = 'csv') */""";
    assertThatThrownBy(() -> run("admin:stream:*", script)).hasMessageContaining("admin:ring");
  }

  @Test
  void aQuerysReportsGoByTheGrantsOfItsResult() {
    assertThat(run("query:stream:counts", "TABLE counts_shed")).isEmpty();
    assertThat(run("query:stream:counts", "SHOW STREAMS"))
        .map(row -> row.substring(0, row.indexOf('|')))
        .containsExactly("counts", "counts_shed");
    String change = "ALTER STREAM counts_shed SET ('retention' = '1 s')";
    assertThatThrownBy(() -> run("admin:stream:counts_* query:stream:counts", change))
        .hasMessageContaining("admin:stream:counts,");
  }

  @Test
  void listsAndErrorsNameNoQueryThatIsOutOfSight() {
    assertThat(run("admin:stream:mine", "SHOW QUERIES")).isEmpty();
    assertThat(run("query:stream:counts", "SHOW QUERIES")).hasSize(1);
    for (String script : List.of("DROP QUERY nothing", "DROP QUERY layofs", "DROP STREAM mine")) {
      assertThatThrownBy(() -> run("admin:stream:mine", script))
          .hasMessageNotContainingAny("layoffs", "counts");
      assertThatThrownBy(() -> run("admin:stream:*", script)).hasMessageContaining("layoffs");
    }
  }

  private static List<String> run(String grants, String sql) {
    Rights rights = new Rights("clerk", Stream.of(grants.split(" ")).map(Grant::parse).toList());
    Script script = new Script(sql, "test", true, Optional.empty());
    return new Client().start(node.engine.openSession(rights), script).join().rows();
  }
}
