package dev.strum.ring.catalog.raft;

import static com.google.protobuf.ByteString.copyFromUtf8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.strum.ring.catalog.Arcs;
import dev.strum.ring.catalog.Catalog;
import dev.strum.ring.catalog.CatalogClient;
import dev.strum.ring.catalog.CatalogException;
import dev.strum.ring.catalog.Key;
import dev.strum.ring.catalog.Outcome;
import dev.strum.ring.catalog.history.Clients;
import dev.strum.ring.catalog.history.Linearizability;
import dev.strum.ring.catalog.raft.Cluster.Node;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;

@Execution(CONCURRENT)
@Tag("long")
class FaultsTest {
  private static final List<Key> KEYS = Cluster.keys("faults");
  private static final long SEED = Long.getLong("strum.seed", 1);

  @TempDir Path folder;

  @Test
  void historiesAreLinearizableThroughKillsPausesPartitionsAndJoins() {
    Random random = new Random(SEED);
    try (Cluster cluster = new Cluster(folder, Cluster.IMPATIENT).growTo(3);
        Clients clients = new Clients(SEED, 6, KEYS, any -> anyOf(cluster, any).catalog())) {
      cluster.wires.loseReplies(call -> call.hasRequest() && random.nextInt(50) == 0);
      for (Consumer<Node> fault : faults(cluster, random)) {
        long before = clients.answered();
        cluster.await("clients are answered", () -> clients.answered() > before + 200);
        fault.accept(cluster.leader(random.nextInt(Arcs.USUAL_COUNT)));
      }
      cluster.awaitSettled();

      assertThat(Linearizability.violation(clients.finish())).as("seed " + SEED).isEmpty();
    }
  }

  @Test
  void theCheckerCatchesReadsFromAFollower() {
    try (Cluster cluster = new Cluster(folder, Cluster.BRISK).growTo(3)) {
      Key key = KEYS.get(0);
      Node leader = cluster.leader(key.arc(Arcs.USUAL_COUNT));
      Node follower = cluster.running().stream().filter(n -> n != leader).findFirst().orElseThrow();
      Arcs planted =
          (arc, request) ->
              request.hasGet()
                  ? follower.replicated.keeper(arc).copy().orElseThrow().state().handle(request)
                  : leader.replicated.router().ask(arc, request);
      Catalog catalog = new CatalogClient(planted, Arcs.USUAL_COUNT, follower.id, 1);
      follower.socket.pause();

      try (Clients clients = new Clients(SEED, 3, List.of(key), any -> catalog)) {
        cluster.await("clients are answered", () -> clients.answered() > 100);
        assertThat(Linearizability.violation(clients.finish()))
            .hasValueSatisfying(violation -> assertThat(violation).contains("Read["));
      }
    }
  }

  @Test
  void aLeaderThatIsCutOffAnswersNoRead() {
    try (Cluster cluster = new Cluster(folder, Cluster.IMPATIENT).growTo(3)) {
      Key key = KEYS.get(0);
      Node leader = cluster.leader(key.arc(Arcs.USUAL_COUNT));
      Catalog catalog = leader.catalog();
      cluster.await("it reads", () -> catalog.get(key).handle((found, e) -> e == null).join());
      cluster.wires.partition(Set.of(leader.id));

      assertFails(catalog.get(key), false);

      cluster.await(
          "it steps down",
          () -> !leader.replicated.keeper(key.arc(Arcs.USUAL_COUNT)).copy().orElseThrow().leads());
      assertFails(catalog.put(key, copyFromUtf8("refused")), false);
    }
  }

  @Test
  void aWriteWhoseRepliesAreLostTakesEffectOnceAndTellsWhatIsKnown() {
    try (Cluster cluster = new Cluster(folder, Cluster.BRISK).growTo(1)) {
      AtomicInteger attempts = new AtomicInteger();
      cluster.wires.loseReplies(call -> call.hasRequest() && attempts.incrementAndGet() <= 3);

      var write = cluster.node(0).catalog().compareAndSet(KEYS.get(0), 0, copyFromUtf8("once"));

      assertThat(write.join()).isEqualTo(new Outcome(true, 1));
      assertThat(attempts).hasValue(4);

      cluster.wires.loseReplies(call -> call.hasRequest() && attempts.incrementAndGet() > 0);
      var unheard = cluster.node(0).catalog().put(KEYS.get(0), copyFromUtf8("in doubt"));
      cluster.await("it has been handled", () -> attempts.get() > 4);
      cluster.node(0).kill();
      assertFails(unheard, true);
    }
  }

  private static List<Consumer<Node>> faults(Cluster cluster, Random random) {
    List<Consumer<Node>> faults = new ArrayList<>();
    for (int round = 0; round < Integer.getInteger("strum.rounds", 1); round++) {
      faults.add(victim -> cluster.add());
      faults.add(victim -> outlast(cluster, victim, victim::kill, victim::start));
      faults.add(victim -> outlast(cluster, victim, victim.socket::pause, victim.socket::resume));
      faults.add(
          victim ->
              outlast(
                  cluster,
                  victim,
                  () -> cluster.wires.partition(Set.of(victim.id)),
                  () -> cluster.wires.partition(Set.of())));
    }
    Collections.shuffle(faults, random);
    return faults;
  }

  /** Keeps up a fault until others lead all the arcs. */
  private static void outlast(Cluster cluster, Node victim, Runnable begin, Runnable end) {
    begin.run();
    Node other = cluster.running().stream().filter(n -> n != victim).findFirst().orElseThrow();
    cluster.await(
        "others lead",
        () ->
            other.replicated.arcs().join().stream()
                .allMatch(arc -> arc.leader().filter(id -> !id.equals(victim.id)).isPresent()));
    end.run();
  }

  private static Node anyOf(Cluster cluster, RandomGenerator random) {
    List<Node> running = cluster.running();
    return running.get(random.nextInt(running.size()));
  }

  private static void assertFails(CompletableFuture<?> call, boolean outcomeUnknown) {
    assertThatThrownBy(call::join)
        .cause()
        .isInstanceOfSatisfying(
            CatalogException.class, e -> assertThat(e.outcomeUnknown()).isEqualTo(outcomeUnknown));
  }
}
