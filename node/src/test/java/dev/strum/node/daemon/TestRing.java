package dev.strum.node.daemon;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.strum.node.cli.Program;
import dev.strum.ring.catalog.Arcs;
import dev.strum.ring.catalog.Key;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.core.ThrowingRunnable;

/** Nodes as real processes on 127.0.0.1, which are all killed at the end. */
public final class TestRing implements AutoCloseable {
  static final Duration DEADLINE = Duration.ofSeconds(90);

  /**
   * Below the ports that the system lends out, or a stopped node could lose its own. Test processes
   * that run side by side have ids close together, and so begin far apart.
   */
  private static final AtomicInteger NEXT_PORT =
      new AtomicInteger(20_000 + (int) (ProcessHandle.current().pid() % 120) * 100);

  private final Path folder;
  private final List<NodeProcess> nodes = new ArrayList<>();
  private final Map<String, String> written = new HashMap<>();

  public TestRing(Path folder) {
    this.folder = folder;
  }

  public static int freePort() throws IOException {
    while (true) {
      try (var socket =
          new ServerSocket(NEXT_PORT.incrementAndGet(), 1, InetAddress.getLoopbackAddress())) {
        return socket.getLocalPort();
      } catch (BindException taken) {
        // The next one may be free.
      }
    }
  }

  public static void eventually(ThrowingRunnable assertion) {
    await()
        .atMost(DEADLINE)
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(250))
        .untilAsserted(assertion);
  }

  /** A node that is yet to be launched. */
  public NodeProcess add(String name) throws IOException {
    nodes.add(new NodeProcess(folder, name, freePort()));
    return nodes.get(nodes.size() - 1);
  }

  /** Founds a ring with the first, has the rest join at once, and waits until all have settled. */
  List<NodeProcess> form(String... names) throws IOException {
    List<NodeProcess> formed = new ArrayList<>(List.of(add(names[0]).launch().awaitReady()));
    for (int i = 1; i < names.length; i++) {
      formed.add(add(names[i]).launch("--join", formed.get(0).address()));
    }
    for (NodeProcess joiner : formed.subList(1, formed.size())) {
      joiner.awaitReady();
    }
    awaitSettled(formed);
    return formed;
  }

  /** Waits until exactly these are up, in one ordered ring, with all the copies they can hold. */
  static void awaitSettled(List<NodeProcess> live) {
    List<String> names = live.stream().map(node -> node.name).toList();
    int copies = Math.min(Arcs.COPIES, live.size());
    eventually(
        () -> {
          JsonObject status = live.get(0).status();
          String shown = status.encode();
          List<JsonObject> up =
              objects(status, "nodes")
                  .filter(node -> node.getString("state").equals("up"))
                  .sorted(Comparator.comparing(node -> node.getString("id")))
                  .toList();
          assertThat(up)
              .as(shown)
              .map(node -> node.getString("name"))
              .containsExactlyInAnyOrderElementsOf(names);
          for (int i = 0; i < up.size(); i++) {
            assertThat(up.get(i).getString("successor"))
                .as(shown)
                .isEqualTo(up.get((i + 1) % up.size()).getString("name"));
          }
          assertThat(objects(status, "arcs"))
              .as(shown)
              .hasSize(Arcs.USUAL_COUNT)
              .allMatch(arc -> arc.getInteger("copies") == copies)
              .allMatch(arc -> arc.getJsonArray("members").size() == copies);
          assertThat(status.getBoolean("tolerates_failure")).as(shown).isEqualTo(live.size() >= 3);
        });
  }

  static Stream<JsonObject> objects(JsonObject parent, String field) {
    return parent.getJsonArray(field).stream().map(JsonObject.class::cast);
  }

  /** Names that cover the arcs, one in each. */
  static List<String> nameInEachArc(String namespace, String prefix) {
    return IntStream.range(0, Arcs.USUAL_COUNT)
        .mapToObj(
            arc ->
                IntStream.iterate(0, i -> i + 1)
                    .mapToObj(i -> prefix + i)
                    .filter(name -> new Key(namespace, name).arc(Arcs.USUAL_COUNT) == arc)
                    .findFirst()
                    .orElseThrow())
        .toList();
  }

  /** Writes a new key to every arc, and remembers it. */
  void writeToEveryArc(NodeProcess through, String prefix) {
    for (String name : nameInEachArc("user.kept", prefix)) {
      String target = "/v1/catalog/entry?namespace=user.kept&name=" + name;
      String value = "value of " + name;
      eventually(
          () -> assertThat(through.ask("PUT", target, value, DEADLINE).status()).isEqualTo(200));
      written.put(name, value);
    }
  }

  void assertNothingLost(NodeProcess through) {
    NodeProcess.Answer listing =
        await()
            .atMost(DEADLINE)
            .until(
                () -> through.ask("GET", "/v1/catalog/entries?namespace=user.kept", "", DEADLINE),
                answer -> answer.status() == 200);
    assertThat(
            objects(listing.body(), "entries")
                .collect(
                    toMap(entry -> entry.getString("name"), entry -> entry.getString("value"))))
        .isNotEmpty()
        .isEqualTo(written);
  }

  Program.Ending run(String... arguments) throws IOException, InterruptedException {
    return Program.run(folder, arguments);
  }

  @Override
  public void close() {
    nodes.forEach(NodeProcess::kill);
  }
}
