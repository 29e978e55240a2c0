package dev.strum.ring.chord;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strum.ring.Peer;
import dev.strum.ring.simulation.Machine;
import dev.strum.ring.simulation.Seeds;
import dev.strum.ring.simulation.SimulatedChord;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class FailureTest {
  private static final int SEEDS = 20;

  @Test
  void aShortPauseChangesNoPointerAndNoAnswer() {
    Seeds.forEach(SEEDS, seed -> pauseUnnoticed(seed, ofMillis(2400)));
  }

  @Test
  void aLongPauseIsNoticed() {
    assertThatThrownBy(() -> pauseUnnoticed(0, ofSeconds(5)))
        .hasMessageContaining("it is not true that the ring is in order");
  }

  @Test
  void aNodeBlamesNobodyForItsOwnLongPause() {
    Seeds.forEach(
        SEEDS,
        seed -> {
          var simulation = SimulatedChord.ring(seed, 5);
          var sleeper = simulation.anyOf(simulation.live());
          var successor = sleeper.program().status().successor();
          simulation.invariant(
              "the sleeper keeps its successor",
              () -> sleeper.program().status().successor().equals(successor));
          var members = sleeper.program().members();
          simulation.runFor(Duration.ofNanos(1));

          sleeper.pause(ofSeconds(30));
          simulation.runFor(ofSeconds(30));

          assertThat(simulation.await(members)).hasSize(5);
          Rings.awaitOrder(simulation, ofSeconds(1));
        });
  }

  @Test
  void aCrashIsMendedWithinFourSeconds() {
    Seeds.forEach(
        SEEDS,
        seed -> {
          var simulation = SimulatedChord.ring(seed, 2 + (int) (seed % 6));
          simulation.runFor(ofMillis(simulation.random().nextInt(500)));
          simulation.anyOf(simulation.live()).crash();

          Rings.awaitOrder(simulation, ofMillis(4100));
        });
  }

  @Test
  void aNodeOutlivesItsWholeSuccessorList() {
    var simulation = SimulatedChord.ring(0, 60);
    Rings.inOrder(simulation).subList(1, RoutingTable.MAX_SUCCESSORS + 10).forEach(Machine::crash);

    simulation.runFor(ofSeconds(6));

    Rings.assertOrdered(simulation);
    Rings.assertRightAnswers(simulation);
  }

  @Test
  void aLossyNetworkKeepsItsRing() {
    var simulation = SimulatedChord.ring(0, 5);
    simulation.invariant("the ring is in order", () -> SimulatedChord.isOrdered(simulation));
    simulation.network().lose(0.05);

    simulation.runFor(Duration.ofMinutes(5));
  }

  private static void pauseUnnoticed(long seed, Duration pause) {
    var simulation = SimulatedChord.ring(seed, 5);
    simulation.runFor(ofMillis(simulation.random().nextInt(500)));
    simulation.invariant("the ring is in order", () -> SimulatedChord.isOrdered(simulation));
    var sleeper = simulation.machines().get(0);
    ChordNode asker = simulation.programs().get(1);
    List<Peer> before = simulation.await(asker.followers(sleeper.id(), 3));

    sleeper.pause(pause);
    for (int i = 0; i < 20; i++) {
      var answer = asker.followers(sleeper.id(), 3);
      simulation.runFor(ofMillis(400));
      assertThat(answer).isCompletedWithValue(before);
    }
  }
}
