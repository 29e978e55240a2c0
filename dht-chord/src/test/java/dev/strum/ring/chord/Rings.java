package dev.strum.ring.chord;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strum.ring.NodeId;
import dev.strum.ring.Peer;
import dev.strum.ring.Ring;
import dev.strum.ring.simulation.Machine;
import dev.strum.ring.simulation.SimulatedChord;
import dev.strum.ring.simulation.Simulation;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** What the tests ask of a simulated ring. */
final class Rings {
  private Rings() {}

  static List<Machine<ChordNode>> inOrder(Simulation<ChordNode> simulation) {
    return simulation.live().stream().sorted(Comparator.comparing(Machine::id)).toList();
  }

  static NodeId anyPosition(Simulation<?> simulation) {
    return new NodeId(simulation.random().nextLong());
  }

  static void awaitOrder(Simulation<ChordNode> simulation, Duration limit) {
    simulation.runUntil("the ring is in order", limit, () -> SimulatedChord.isOrdered(simulation));
  }

  static void assertOrdered(Simulation<ChordNode> simulation) {
    assertThat(SimulatedChord.isOrdered(simulation)).as("one ordered ring").isTrue();
  }

  /** Every node gets the true answer for a position of its own, and one lists all the members. */
  static void assertRightAnswers(Simulation<ChordNode> simulation) {
    for (ChordNode node : simulation.programs()) {
      NodeId position = anyPosition(simulation);
      assertThat(simulation.await(node.followers(position, Ring.MAX_FOLLOWERS)))
          .isEqualTo(SimulatedChord.followers(simulation, position, Ring.MAX_FOLLOWERS));
    }
    Machine<ChordNode> asker = simulation.anyOf(simulation.live());
    List<Peer> everyone = SimulatedChord.followers(simulation, asker.id(), Integer.MAX_VALUE);
    assertThat(simulation.await(asker.program().members())).isEqualTo(everyone);
  }

  /** Runs until a future is done, and says how long that took. */
  static Duration time(Simulation<?> simulation, CompletableFuture<?> future) {
    long startNanos = simulation.nowNanos();
    simulation.await(future);
    return Duration.ofNanos(simulation.nowNanos() - startNanos);
  }
}
