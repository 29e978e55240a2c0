package dev.strum.node.daemon;

import static dev.strum.node.daemon.TestRing.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Scripts and lasting queries that write to a real PostgreSQL. */
@Tag("long")
@Timeout(120)
class PostgresTest {
  private static final String PASSWORD = "opens3same";

  @TempDir static Path folder;
  private static Server server;

  @BeforeAll
  static void start() throws Exception {
    server = Server.postgres(folder.resolve("postgres"), PASSWORD);
  }

  @AfterAll
  static void stop() throws IOException {
    server.close();
  }

  @Test
  void aScriptUpsertsEveryType() {
    ask(
        """
        CREATE TABLE "Kinds" (id INT PRIMARY KEY, "Note" TEXT, ok BOOLEAN, ratio REAL, price NUMERIC(6, 2),
          day DATE, wall TIMESTAMP, instant TIMESTAMPTZ, doc JSONB, shift TIME, raw BYTEA)
        """);
    String table =
        table(
            "t",
            "\"Kinds\"",
            """
        id INT PRIMARY KEY NOT ENFORCED, note STRING, ok BOOLEAN, ratio FLOAT, price DECIMAL(6, 2),
        `day` DATE, wall TIMESTAMP(3), instant TIMESTAMP(3), doc STRING, shift TIME(0), `raw` BYTES
        """);
    LocalScript.run(
        table
            + """
        INSERT INTO t (id, note) VALUES (1, 'old'), (2, 'older'), (2, 'it''s');
        INSERT INTO t VALUES (1, 'new', TRUE, 0.1, 12.5, DATE '2026-03-01',
          TIMESTAMP '2026-03-01 12:00:00.5', TIMESTAMP '1970-01-01 00:00:01', '{"a":1}', TIME '06:00:00', x'ff')
        """);
    assertThat(
            ask(
                "SELECT concat_ws('|', id, \"Note\", ok, ratio, price, day, wall, extract(epoch FROM instant)::int, doc, shift, encode(raw, 'hex')) FROM \"Kinds\" ORDER BY id"))
        .containsExactly(
            "1|new|t|0.1|12.50|2026-03-01|2026-03-01 12:00:00.5|1|{\"a\": 1}|06:00:00|ff",
            "2|it's");

    assertThatThrownBy(
            () -> LocalScript.run(table.replace("doc", "dog") + "INSERT INTO t (id) VALUES (3)"))
        .hasMessageContaining("has no column dog");
    assertThatThrownBy(
            () ->
                LocalScript.run(
                    table.replace(PASSWORD, "hunter2") + "INSERT INTO t (id) VALUES (3)"))
        .hasMessageContaining("password authentication failed")
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void aZeroCharacterDoesNotHoldUpTheRowsBehindIt() {
    ask("CREATE TABLE padded (name TEXT PRIMARY KEY)");
    LocalScript.run(
        table("padded", "padded", "name STRING PRIMARY KEY NOT ENFORCED")
            + "INSERT INTO padded VALUES ('a' || CHR(0)), ('a\uFFFD'), ('b')");
    assertThat(ask("SELECT name FROM padded")).containsExactlyInAnyOrder("a\uFFFD", "b");
  }

  @Test
  void aScriptWaitsOutARestart() throws Exception {
    ask("CREATE TABLE seen (ts TIMESTAMP PRIMARY KEY)");
    LocalScript script =
        new LocalScript(
            table("seen", "seen", "ts TIMESTAMP(3) PRIMARY KEY NOT ENFORCED")
                + """
        CREATE TABLE ticks (ts TIMESTAMP(3)) WITH ('connector' = 'simulator', 'sensors' = '1',
          'interval' = '10 ms', 'disorder' = '0', 'rows' = '300', 'speed' = '1');
        INSERT INTO seen SELECT * FROM ticks
        """);
    eventually(() -> assertThat(ask("SELECT ts FROM seen")).isNotEmpty());
    server.stop();
    server.start();
    script.join();
    assertThat(ask("SELECT COUNT(*) FROM seen")).containsExactly("300");
  }

  @Test
  void lastingQueriesWriteEachRowOnceThroughRestartsOfTheServerAndOfTheNode() throws Exception {
    ask("CREATE TABLE copies (n INT); CREATE TABLE totals (digit INT PRIMARY KEY, total BIGINT)");
    try (TestRing ring = new TestRing(folder)) {
      NodeProcess node = ring.add("a").launch().awaitReady();
      HttpDoor http = new HttpDoor(node);
      String script =
          table("copies", "copies", "n INT")
              + table("totals", "totals", "digit INT PRIMARY KEY NOT ENFORCED, total BIGINT")
              + """
          CREATE STREAM numbers (n INT);
          INSERT INTO copies SELECT n FROM numbers;
          INSERT INTO totals SELECT MOD(n, 3), SUM(n) FROM numbers GROUP BY MOD(n, 3) HAVING MOD(n, 3) > 0 OR COUNT(*) < 100
          """;
      assertThat(
              http.send("/v1/sql", BodyPublishers.ofString(script), BodyHandlers.ofString())
                  .statusCode())
          .isEqualTo(200);
      store(http, 0, 100);
      eventually(
          () ->
              assertThat(ask("SELECT total FROM totals ORDER BY digit"))
                  .containsExactly("1683", "1617", "1650"));

      server.stop();
      store(http, 100, 200);
      eventually(
          () ->
              assertThat(http.sql("SHOW QUERIES"))
                  .allMatch(query -> query.contains("its rows to be written to table")));
      server.start();
      eventually(() -> assertThat(ask("SELECT COUNT(*) FROM copies")).containsExactly("200"));

      store(http, 200, 300);
      node.kill();
      node.launch().awaitReady();
      store(http, 300, 400);
      eventually(
          () ->
              assertThat(ask("SELECT total FROM totals ORDER BY digit"))
                  .containsExactly("26467", "26600"));
      eventually(
          () -> assertThat(ask("SELECT COUNT(DISTINCT n) FROM copies")).containsExactly("400"));
      assertThat(ask("SELECT COUNT(*) FROM copies")).containsExactly("400");
      assertThat(node.log()).contains("is held up").doesNotContain(PASSWORD);
    }
  }

  private static void store(HttpDoor http, int from, int to) throws Exception {
    http.store(
        "numbers",
        "text/csv",
        IntStream.range(from, to).mapToObj(n -> n + "\n").collect(Collectors.joining()));
  }

  private static String url() {
    return "jdbc:postgresql://127.0.0.1:%d/postgres".formatted(server.port);
  }

  private static String table(String name, String target, String columns) {
    return "CREATE TABLE %s (%s) WITH ('connector' = 'jdbc', 'url' = '%s', 'table-name' = '%s', 'username' = 'strum', 'password' = '%s');\n"
        .formatted(name, columns, url(), target, PASSWORD);
  }

  /** The first column of the answer, once the server has started up. */
  private static List<String> ask(String sql) {
    try (Connection connection =
            await()
                .atMost(TestRing.DEADLINE)
                .pollDelay(Duration.ZERO)
                .ignoreExceptions()
                .until(
                    () -> DriverManager.getConnection(url(), "strum", PASSWORD), Objects::nonNull);
        Statement statement = connection.createStatement()) {
      List<String> answer = new ArrayList<>();
      if (statement.execute(sql)) {
        for (ResultSet rows = statement.getResultSet(); rows.next(); ) {
          answer.add(rows.getString(1));
        }
      }
      return answer;
    } catch (SQLException e) {
      throw new AssertionError(e);
    }
  }
}
