package dev.strum.pubsub.relay;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strum.pubsub.Event;
import dev.strum.pubsub.route.Cargo;
import dev.strum.ring.Async;
import dev.strum.ring.simulation.SimulatedSites;
import dev.strum.ring.simulation.Simulation;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A node with many destinations, as it has mailboxes. */
class OutboxesTest {
  private static final Duration TRIP = Duration.ofMillis(10);

  private final SimulatedSites sites = new SimulatedSites();
  private final Simulation<Post> simulation =
      new Simulation<>(1, host -> new Post(sites.on(host), host));
  private final Post post = simulation.add().program();
  private final Outboxes<Integer, String> outboxes =
      new Outboxes<>(post, "them", (destination, batch, failing) -> carry(destination));
  private final Set<Integer> reached = new HashSet<>();
  private int tries;
  private int mostTries;

  @Test
  void aLargeEventReachesAnyNumberOfThemAFewAtATimeAndLeavesRoomForOthers() {
    var large = new Cargo(Event.MAX_BYTES, true);
    List<CompletableFuture<Void>> receipts =
        IntStream.range(0, 1000).mapToObj(to -> outboxes.add(to, "large", large)).toList();

    simulation.await(outboxes.add(-1, "small", new Cargo(1, true)));
    simulation.await(Async.whenAll(receipts));

    assertThat(reached).hasSize(1001);
    assertThat((mostTries - 1L) * Event.MAX_BYTES).isLessThan(Outboxes.MAX_BYTES_UNDER_WAY);
    assertThat(post.queuedBytes()).hasValue(0);
  }

  @Test
  void aPublisherThatWantsNoReceiptsIsSlowedBeforeTheNodeIsFull() {
    int count = 2 * (int) (Outboxes.MAX_NODE_BYTES >> 20);
    for (int to = 0; to < count; to++) {
      CompletableFuture<Void> room = outboxes.add(to, "event", new Cargo(1 << 20, false));
      if (!room.isDone()) {
        simulation.await(room);
      }
    }
    simulation.await(outboxes.drained());

    assertThat(reached).hasSize(count);
  }

  private CompletableFuture<Boolean> carry(int destination) {
    mostTries = Math.max(mostTries, ++tries);
    return Async.after(post.host(), TRIP)
        .thenApply(
            arrived -> {
              tries--;
              reached.add(destination);
              return true;
            });
  }
}
