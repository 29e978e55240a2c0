package dev.strum.ring.catalog.raft;

import static org.assertj.core.api.Assertions.fail;

import com.google.protobuf.ByteString;
import dev.strum.ring.Async;
import dev.strum.ring.NodeId;
import dev.strum.ring.Peer;
import dev.strum.ring.catalog.Arcs;
import dev.strum.ring.catalog.Catalog;
import dev.strum.ring.catalog.Key;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;

/** Real catalogs on real disks, joined by {@link Wires}. The first node is the founder. */
final class Cluster implements AutoCloseable {
  static final Pace BRISK =
      new Pace(
          Duration.ofSeconds(30),
          Duration.ofMillis(250),
          Duration.ofMillis(100),
          Duration.ofSeconds(3));

  /** Clients give up within a fault, so that histories have unknown outcomes. */
  static final Pace IMPATIENT =
      new Pace(Duration.ofSeconds(1), BRISK.tick(), BRISK.joinGrace(), BRISK.deathGrace());

  private static final Duration DEADLINE = Duration.ofSeconds(90);

  /** The golden ratio, whose multiples spread evenly round the ring. */
  private static final long STRIDE = 0x9E3779B97F4A7C15L;

  final Wires wires = new Wires();
  private final Path root;
  private final Pace pace;
  private final List<Node> nodes = new CopyOnWriteArrayList<>();

  Cluster(Path root, Pace pace) {
    this.root = root;
    this.pace = pace;
  }

  /** One key in each arc, in the arcs' order. */
  static List<Key> keys(String namespace) {
    return IntStream.range(0, Arcs.USUAL_COUNT)
        .mapToObj(
            arc ->
                IntStream.iterate(0, i -> i + 1)
                    .mapToObj(i -> new Key(namespace, "key" + i))
                    .filter(key -> key.arc(Arcs.USUAL_COUNT) == arc)
                    .findFirst()
                    .orElseThrow())
        .toList();
  }

  Node add() {
    Node node = new Node(nodes.size());
    node.start();
    nodes.add(node);
    return node;
  }

  /** Closes if it fails, since the test does not hold the cluster yet. */
  Cluster growTo(int size) {
    try {
      while (nodes.size() < size) {
        add();
      }
      awaitSettled();
      return this;
    } catch (RuntimeException | AssertionError e) {
      close();
      throw e;
    }
  }

  Node node(int index) {
    return nodes.get(index);
  }

  Node node(NodeId id) {
    return nodes.stream().filter(node -> node.id.equals(id)).findAny().orElseThrow();
  }

  List<Node> running() {
    return nodes.stream().filter(node -> node.running).toList();
  }

  Node leader(int arc) {
    Node[] leader = new Node[1];
    await(
        "arc " + arc + " has a leader",
        () -> {
          leader[0] = reports().get(arc).leader().map(this::node).orElse(null);
          return leader[0] != null;
        });
    return leader[0];
  }

  /** Waits until each arc is on just the nodes that follow it, caught up and rightly led. */
  void awaitSettled() {
    await("the arcs have settled", () -> reports().stream().allMatch(this::isSettled));
  }

  List<ArcReport> reports() {
    return running().get(0).replicated.arcs().join();
  }

  void await(String goal, BooleanSupplier met) {
    long startNanos = System.nanoTime();
    while (!met.getAsBoolean()) {
      if (System.nanoTime() - startNanos > DEADLINE.toNanos()) {
        fail("waited in vain until %s: %s", goal, reports());
      }
      Futures.after(Duration.ofMillis(100)).join();
    }
  }

  @Override
  public void close() {
    kill(running());
    wires.close();
  }

  /** Kills them at one moment. */
  static void kill(List<Node> victims) {
    victims.forEach(node -> node.socket.unplug());
    Executor ownThread = work -> new Thread(work).start();
    Async.all(victims.stream().map(n -> CompletableFuture.runAsync(n::kill, ownThread)).toList())
        .join();
  }

  private boolean isSettled(ArcReport report) {
    List<NodeId> followers =
        running()
            .get(0)
            .socket
            .followers(Arcs.position(report.arc(), Arcs.USUAL_COUNT), Arcs.COPIES)
            .join()
            .stream()
            .map(Peer::id)
            .toList();
    return report.members().size() == followers.size()
        && (followers.size() < Arcs.COPIES
            || report.leader().equals(Optional.of(followers.get(report.arc() % Arcs.COPIES))))
        && report.members().stream().allMatch(m -> m.caughtUp() && followers.contains(m.id()))
        && running().stream().allMatch(n -> n.holds(report.arc()) == followers.contains(n.id));
  }

  final class Node {
    final NodeId id;
    final Path folder;
    private final int index;
    volatile Wires.Socket socket;
    volatile ReplicatedCatalog replicated;
    private volatile boolean running;
    private int starts;

    private Node(int index) {
      this.index = index;
      id = new NodeId((index + 1) * STRIDE);
      folder = root.resolve("node" + index);
    }

    Catalog catalog() {
      return replicated.catalog();
    }

    boolean holds(int arc) {
      return replicated.keeper(arc).hasCopy();
    }

    List<Long> putAll(List<Key> keys, String value) {
      ByteString bytes = ByteString.copyFromUtf8(value);
      return Async.all(keys.stream().map(key -> catalog().put(key, bytes)).toList()).join();
    }

    List<String> getAll(List<Key> keys) {
      return keys.stream().map(catalog()::get).toList().stream()
          .map(CompletableFuture::join)
          .map(found -> found.map(entry -> entry.value().toStringUtf8()).orElse("absent"))
          .toList();
    }

    /** Each start is at a new address. */
    void start() {
      starts++;
      Peer self = new Peer(id, "node" + index, "node" + index + ":" + starts, starts);
      socket = wires.plug(self);
      try {
        replicated =
            ReplicatedCatalog.open(
                folder, self, socket, socket, Arcs.USUAL_COUNT, index == 0, pace);
      } catch (IOException e) {
        socket.unplug();
        throw new UncheckedIOException(e);
      }
      running = true;
    }

    /** Others hear nothing more from it, not even of its closing. */
    void kill() {
      running = false;
      socket.unplug();
      replicated.close();
    }
  }
}
