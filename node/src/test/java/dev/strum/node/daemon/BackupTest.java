package dev.strum.node.daemon;

import static dev.strum.node.daemon.TestRing.DEADLINE;
import static dev.strum.node.daemon.TestRing.eventually;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.strum.client.NamedSubscription;
import dev.strum.client.Selection;
import dev.strum.client.StrumClient;
import dev.strum.client.TopicMessage;
import dev.strum.node.cli.Program;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A busy ring of three is restored into one node, and that into two. At each tick, a second apart,
 * each sensor reports the tick's number. The running totals then depend on every row that there has
 * been, though retention drops those.
 */
@Tag("long")
class BackupTest {
  private static final int SENSORS = 6;
  private static final int TICKS_A_WINDOW = 5;
  private static final int DELAY_TICKS = 600;
  private static final long FIRST_SECOND = 1_700_000_000;
  private static final String SCRIPT =
      """
      CREATE STREAM ticks (sensor INT, tick INT, ts TIMESTAMP(3),
        WATERMARK FOR ts AS ts - INTERVAL '10' MINUTE)
        WITH ('partitions' = '3', 'key' = 'sensor', 'retention' = '1 s');
      CREATE STREAM totals WITH ('parallelism' = '3') AS
        SELECT sensor, tick, ts, SUM(tick) OVER (PARTITION BY sensor ORDER BY ts) AS total FROM ticks;
      CREATE STREAM windows (sensor INT, tick INT, total BIGINT, reports BIGINT);
      INSERT INTO windows SELECT sensor, MAX(tick), MAX(total), COUNT(*)
        FROM TABLE(TUMBLE(TABLE totals, DESCRIPTOR(ts), INTERVAL '5' SECOND))
        GROUP BY sensor, window_start, window_end;
      CREATE TABLE files (sensor INT, tick INT, total BIGINT)
        WITH ('connector' = 'filesystem', 'path' = '%s/', 'format' = 'json');
      INSERT INTO files SELECT sensor, tick, total FROM totals;
      CREATE STREAM notes (ts TIMESTAMP(3), note STRING, WATERMARK FOR ts AS ts)
        WITH ('topic' = 'notes/+');
      ALTER TOPIC 'fire' SET ('mode' = 'mesh');
      """;
  private static final String NOTES =
      """
      SELECT *, _late, _arrived, _topic FROM notes ORDER BY ts;
      SELECT *, _arrived, _topic FROM notes_rejects;
      """;
  private static final String USERS_ENTRY = "/v1/catalog/entry?namespace=user.plant&name=pump";

  @TempDir Path folder;
  private Path exported;

  @Test
  void rowsAndQueriesGoOnFromRingToRing() throws Exception {
    exported = Files.createDirectory(folder.resolve("exported"));
    try (TestRing ring = new TestRing(folder)) {
      List<NodeProcess> old = form(ring, "a", "b", "c");
      HttpDoor first = new HttpDoor(old.get(0));
      try (StrumClient client = StrumClient.connect(old.get(0).address())) {
        client.execute(SCRIPT.formatted(exported));
      }
      keepOtherThings(first);
      List<String> notes = first.sql(NOTES);
      assertThat(notes).hasSize(3).anyMatch(row -> row.contains("\"_late\":true"));
      int sent = backUpWhileFeeding(ring, first);
      assertRefused(ring, "one", old.get(0), "of this very ring");
      old.forEach(NodeProcess::kill);

      HttpDoor second = new HttpDoor(form(ring, "d").get(0));
      checkRefusals(ring, second);
      succeed(ring, "restore", "one", second.node());
      assertRefused(ring, "one", second.node(), "restored from this backup already");
      assertThat(second.sql(NOTES)).isEqualTo(notes);
      int ticks = feedAndCheck(second, 0, sent);
      succeed(ring, "backup", "two", second.node());
      int exportedRows = exportedRows().size();
      second.node().kill();

      List<NodeProcess> last = form(ring, "e", "f");
      breakOffRestore(last.get(0));
      succeed(ring, "restore", "two", last.get(0));
      HttpDoor third = new HttpDoor(last.get(1));
      assertThat(third.sql(NOTES)).isEqualTo(notes);
      checkOtherThings(ring, third);
      int more = feedAndCheck(third, ticks + DELAY_TICKS, ticks + DELAY_TICKS + 1);
      assertThat(exportedRows()).hasSize(exportedRows + (more - ticks) * SENSORS);
    }
  }

  private List<NodeProcess> form(TestRing ring, String founder, String... others)
      throws IOException {
    List<NodeProcess> nodes = new ArrayList<>();
    nodes.add(ring.add(founder).launch("--files", exported.toString()).awaitReady());
    for (String name : others) {
      nodes.add(ring.add(name).launch("--join", nodes.get(0).address()).awaitReady());
    }
    TestRing.awaitSettled(nodes);
    return nodes;
  }

  private static void keepOtherThings(HttpDoor http) throws Exception {
    http.node().ask("PUT", USERS_ENTRY, "running", DEADLINE);
    publish(http, "valve?retain=true", "open");
    try (StrumClient client = StrumClient.connect(http.node().address())) {
      client.createSubscription("audit", Selection.of("notes/#"));
      publish(http, "notes/a", "{\"ts\": \"2024-01-02 00:00:00\", \"note\": \"first\"}");
      try (NamedSubscription audit = client.subscription("audit")) {
        assertThat(audit.pull(1).messages()).hasSize(1);
        audit.acknowledge();
      }
    }
    publish(http, "notes/b", "{\"ts\": \"2024-01-01 00:00:00\", \"note\": \"late\"}");
    publish(http, "notes/c", "{\"ts\": \"never\"}");
  }

  private static void checkOtherThings(TestRing ring, HttpDoor http) throws Exception {
    String address = http.node().address();
    assertThat(http.node().ask("GET", USERS_ENTRY, "", DEADLINE).body().getString("value"))
        .isEqualTo("running");
    assertThat(ring.run("sub", "valve", "--count", "1", "--node", address).output())
        .isEqualTo("open\n");
    assertThat(http.sql("SHOW TOPICS")).anyMatch(row -> row.contains("fire\",\"mode\":\"mesh"));
    publish(http, "notes/d", "{\"ts\": \"2024-01-01 12:00:00\", \"note\": \"late too\"}");
    assertThat(http.sql("SELECT _topic FROM notes WHERE _late")).hasSize(2);
    try (StrumClient client = StrumClient.connect(address);
        NamedSubscription audit = client.subscription("audit")) {
      assertThat(audit.pull(10).messages())
          .map(TopicMessage::topic)
          .containsExactly("notes/b", "notes/c", "notes/d");
    }
  }

  private static void publish(HttpDoor http, String topic, String payload) throws Exception {
    assertThat(http.post("/v1/topics/" + topic, BodyPublishers.ofString(payload)).status())
        .isEqualTo(200);
  }

  /** Gives how many ticks were sent. The old ring exports some that the backup lacks. */
  private int backUpWhileFeeding(TestRing ring, HttpDoor http) throws Exception {
    AtomicBoolean isFeeding = new AtomicBoolean(true);
    FutureTask<Integer> feeder =
        new FutureTask<>(
            () -> {
              int tick = 0;
              for (; isFeeding.get(); tick += TICKS_A_WINDOW) {
                send(http, tick);
              }
              return tick;
            });
    new Thread(feeder).start();
    try {
      eventually(() -> assertThat(http.sql("SELECT * FROM windows LIMIT 1")).isNotEmpty());
      eventually(() -> assertThat(http.sql("SELECT * FROM ticks WHERE tick = 0")).isEmpty());
      succeed(ring, "backup", "one", http.node());
      int before = exportedRows().size();
      eventually(() -> assertThat(exportedRows()).hasSizeGreaterThan(before));
    } finally {
      isFeeding.set(false);
    }
    return feeder.get();
  }

  /** One window's ticks. A partition that has them already knows them by their key. */
  private static void send(HttpDoor http, int firstTick) throws Exception {
    String rows =
        IntStream.range(firstTick * SENSORS, (firstTick + TICKS_A_WINDOW) * SENSORS)
            .mapToObj(
                row -> row % SENSORS + "," + row / SENSORS + "," + (FIRST_SECOND + row / SENSORS))
            .collect(joining("\n", "sensor,tick,ts\n", ""));
    NodeProcess.Answer answer =
        http.post(
            "/v1/streams/ticks",
            BodyPublishers.ofString(rows),
            "Content-Type",
            "text/csv",
            "Idempotency-Key",
            "tick " + firstTick);
    assertThat(answer.body().getInteger("late")).as(answer.body().encode()).isZero();
  }

  /** Sends ticks until the watermark has passed one, and gives how many then have results. */
  private int feedAndCheck(HttpDoor http, int from, int passed) throws Exception {
    int ticks = (passed / TICKS_A_WINDOW + 1) * TICKS_A_WINDOW;
    for (int tick = from; tick < ticks + DELAY_TICKS; tick += TICKS_A_WINDOW) {
      send(http, tick);
    }
    String watermark = Instant.ofEpochSecond(FIRST_SECOND + ticks).toString();
    http.sql(
        "ALTER STREAM ticks ADVANCE TO TIMESTAMP '%s'"
            .formatted(watermark.replaceAll("[TZ]", " ").trim()));
    List<String> totals = expected(ticks, 1).map(JsonObject::encode).sorted().toList();
    List<String> windows =
        expected(ticks, TICKS_A_WINDOW)
            .map(row -> row.put("reports", TICKS_A_WINDOW).encode())
            .sorted()
            .toList();
    eventually(
        () -> {
          assertThat(http.sql("SELECT sensor, tick, total FROM totals").stream().sorted().toList())
              .isEqualTo(totals);
          assertThat(http.sql("SELECT * FROM windows").stream().sorted().toList())
              .isEqualTo(windows);
          assertThat(exportedRows().stream().distinct().sorted().toList()).isEqualTo(totals);
        });
    assertThat(http.sql("SHOW QUERIES")).hasSize(3).allMatch(row -> row.contains("\"running\""));
    return ticks;
  }

  /** For the last of each so many ticks. */
  private static Stream<JsonObject> expected(int ticks, int step) {
    return IntStream.range(0, ticks * SENSORS)
        .filter(row -> (row / SENSORS + 1) % step == 0)
        .mapToObj(
            row -> {
              long tick = row / SENSORS;
              return JsonObject.of(
                  "sensor", row % SENSORS, "tick", tick, "total", tick * (tick + 1) / 2);
            });
  }

  private List<String> exportedRows() throws IOException {
    List<String> rows = new ArrayList<>();
    try (var parts = Files.newDirectoryStream(exported, "part-*")) {
      for (Path part : parts) {
        rows.addAll(Files.readAllLines(part));
      }
    }
    return rows;
  }

  private void checkRefusals(TestRing ring, HttpDoor http) throws Exception {
    byte[] whole = Files.readAllBytes(folder.resolve("one"));
    Files.write(folder.resolve("short"), Arrays.copyOf(whole, whole.length - 1));
    assertRefused(ring, "short", http.node(), "is cut short");
    http.sql("CREATE STREAM Notes (other INT)");
    assertRefused(ring, "one", http.node(), "has the stream notes already");
    assertThat(logs(http.node())).isOne();
    http.sql("DROP STREAM notes");
  }

  /** Kills the node once it has made some of the logs, and starts it again. */
  private void breakOffRestore(NodeProcess node) throws Exception {
    Process restore = Program.command(folder, "restore", "two", "--node", node.address()).start();
    try {
      await().atMost(DEADLINE).pollInterval(Duration.ofMillis(5)).until(() -> logs(node) >= 2);
      node.kill();
      assertThat(restore.waitFor()).isOne();
      assertThat(restore.errorReader().readLine()).contains("unfinished, so run it again");
    } finally {
      restore.destroyForcibly();
    }
    node.launch("--files", exported.toString()).awaitReady();
  }

  private static int logs(NodeProcess node) throws Exception {
    return node.ask("GET", "/v1/catalog/entries?namespace=logs", "", DEADLINE)
        .body()
        .getJsonArray("entries")
        .size();
  }

  private static void succeed(TestRing ring, String command, String file, NodeProcess node)
      throws Exception {
    Program.Ending ending = ring.run(command, file, "--node", node.address());
    assertThat(ending.errors()).startsWith("5 streams and 3 queries");
    assertThat(ending.exitCode()).isZero();
  }

  private static void assertRefused(TestRing ring, String file, NodeProcess node, String reason)
      throws Exception {
    Program.Ending ending = ring.run("restore", file, "--node", node.address());
    assertThat(ending.errors()).contains(reason);
    assertThat(ending.exitCode()).isEqualTo(2);
  }
}
