package dev.strum.node.daemon;

import static dev.strum.node.daemon.TestRing.DEADLINE;
import static dev.strum.node.daemon.TestRing.awaitSettled;
import static dev.strum.node.daemon.TestRing.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.strum.client.Producer;
import dev.strum.client.SqlSession;
import dev.strum.client.StrumClient;
import dev.strum.columns.Batch;
import dev.strum.columns.LongColumn;
import io.vertx.core.json.JsonObject;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A windowed join on three real nodes, under steady ingest and with a reader that follows it,
 * through every kind of fault. At each tick, each sensor reports to both streams.
 */
class QuerySurvivalTest {
  private static final int SENSORS = 6;
  private static final int TICKS_A_WINDOW = 2;
  private static final long TICK_MICROS = 500_000;
  private static final long FEED_PERIOD_MILLIS = 40;
  private static final String SCRIPT =
      """
      CREATE STREAM temps (sensor INT, tick INT, ts TIMESTAMP(3), WATERMARK FOR ts AS ts)
        WITH ('partitions' = '3', 'key' = 'sensor');
      CREATE STREAM levels (sensor INT, tick INT, ts TIMESTAMP(3), WATERMARK FOR ts AS ts);
      CREATE STREAM pairs WITH ('parallelism' = '3') AS
        SELECT t.sensor, t.tick AS temp_tick, l.tick AS level_tick
        FROM (SELECT * FROM TABLE(TUMBLE(TABLE temps, DESCRIPTOR(ts), INTERVAL '1' SECOND))) t
        JOIN (SELECT * FROM TABLE(TUMBLE(TABLE levels, DESCRIPTOR(ts), INTERVAL '1' SECOND))) l
          ON t.sensor = l.sensor AND t.window_start = l.window_start AND t.window_end = l.window_end;
      """;

  private record Pair(long sensor, long tempTick, long levelTick) {}

  @TempDir Path folder;
  private final AtomicInteger ticks = new AtomicInteger();
  private final Queue<Pair> seen = new ConcurrentLinkedQueue<>();
  private final List<Future<?>> background = new ArrayList<>();
  private boolean feeding = true;

  @Test
  void everyPairComesExactlyOnceThroughAKillAPauseAndTheDeathOfAll() throws Exception {
    ScheduledExecutorService threads = Executors.newScheduledThreadPool(2);
    try (TestRing ring = new TestRing(folder)) {
      List<NodeProcess> nodes = ring.form("a", "b", "c");
      HttpDoor http = new HttpDoor(nodes.get(0));
      http.sql(SCRIPT);
      try (StrumClient client = StrumClient.connect(List.of(nodes.get(0).address()), DEADLINE);
          SqlSession reader = client.session()) {
        Producer temps = client.producer("temps");
        Producer levels = client.producer("levels");
        background.add(threads.submit(() -> reader.run("SELECT * FROM pairs", this::see)));
        background.add(
            threads.scheduleWithFixedDelay(
                () -> feed(temps, levels), 0, FEED_PERIOD_MILLIS, TimeUnit.MILLISECONDS));

        inflictFaults(nodes);

        List<Pair> expected = reference(stopFeeding());
        temps.close();
        levels.close();
        assertThat(List.of(temps.total(), levels.total()))
            .allMatch(
                total -> total.accepted() == (long) ticks.get() * SENSORS && total.late() == 0);
        for (String stream : List.of("temps", "levels")) {
          http.sql("ALTER STREAM " + stream + " ADVANCE TO TIMESTAMP '2000-01-01 00:00:00'");
        }
        eventually(() -> assertThat(seen.size()).isGreaterThanOrEqualTo(expected.size()));
        assertThat(seen.stream().map(Pair::toString).sorted().toList())
            .isEqualTo(expected.stream().map(Pair::toString).sorted().toList());

        assertThat(ring.run("retire", "c", "--node", nodes.get(0).address()).exitCode()).isZero();
        assertThat(http.sql("SELECT * FROM pairs")).hasSameSizeAs(expected);
      }
    } finally {
      threads.shutdownNow();
    }
  }

  private void inflictFaults(List<NodeProcess> nodes) throws Exception {
    awaitFreshResults();
    NodeProcess killed = coordinator(nodes);
    killed.kill();
    awaitFreshResults();
    NodeProcess survivor = nodes.get((nodes.indexOf(killed) + 1) % nodes.size());
    assertThat(new HttpDoor(survivor).sql("SHOW NODES"))
        .map(JsonObject::new)
        .map(node -> node.getString("name") + " " + node.getString("state"))
        .hasSize(3)
        .contains(killed.name + " down", survivor.name + " up");
    killed.launch().awaitReady();
    awaitSettled(nodes);

    NodeProcess paused = coordinator(nodes);
    paused.signal("STOP");
    awaitFreshResults();
    paused.signal("CONT");
    awaitFreshResults();

    nodes.parallelStream().forEach(NodeProcess::kill);
    for (NodeProcess node : nodes) {
      node.launch();
    }
    for (NodeProcess node : nodes) {
      node.awaitReady();
    }
    awaitFreshResults();
  }

  private static NodeProcess coordinator(List<NodeProcess> nodes) {
    return await()
        .atMost(DEADLINE)
        .until(
            () -> {
              JsonObject query =
                  new JsonObject(new HttpDoor(nodes.get(0)).sql("SHOW QUERIES").get(0));
              return nodes.stream()
                  .filter(node -> node.name.equals(query.getString("coordinator")))
                  .findAny();
            },
            Optional::isPresent)
        .orElseThrow();
  }

  /** Waits for a result of rows that have yet to be sent. */
  private void awaitFreshResults() {
    int next = ticks.get() + 1;
    eventually(
        () -> {
          for (Future<?> work : background) {
            if (work.isDone()) {
              work.get();
            }
          }
          assertThat(seen.stream().anyMatch(pair -> pair.tempTick >= next))
              .as("a result of tick %d or later", next)
              .isTrue();
        });
  }

  private synchronized void feed(Producer temps, Producer levels) {
    long tick = ticks.get();
    Batch rows =
        new Batch(
            List.of(
                LongColumn.of(LongStream.range(0, SENSORS).toArray()),
                LongColumn.of(LongStream.generate(() -> tick).limit(SENSORS).toArray()),
                LongColumn.of(
                    LongStream.generate(() -> tick * TICK_MICROS).limit(SENSORS).toArray())),
            SENSORS);
    if (feeding) {
      var unusedTemps = temps.send(rows);
      var unusedLevels = levels.send(rows);
      ticks.incrementAndGet();
    }
  }

  private synchronized int stopFeeding() {
    feeding = false;
    return ticks.get();
  }

  private void see(Batch rows) {
    for (int row = 0; row < rows.size(); row++) {
      seen.add(new Pair(rows.longs(0)[row], rows.longs(1)[row], rows.longs(2)[row]));
    }
  }

  private static List<Pair> reference(int ticks) {
    List<Pair> pairs = new ArrayList<>();
    for (int temp = 0; temp < ticks; temp++) {
      int first = temp - temp % TICKS_A_WINDOW;
      for (int level = first; level < Math.min(first + TICKS_A_WINDOW, ticks); level++) {
        for (int sensor = 0; sensor < SENSORS; sensor++) {
          pairs.add(new Pair(sensor, temp, level));
        }
      }
    }
    return pairs;
  }
}
