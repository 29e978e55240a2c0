package dev.strum.ring.chord;

import static dev.strum.proto.Parcel.ProtocolCase.CHORD;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strum.ring.NodeId;
import dev.strum.ring.Peer;
import dev.strum.ring.simulation.Machine;
import dev.strum.ring.simulation.SimulatedChord;
import dev.strum.ring.simulation.Simulation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LookupTest {
  private static final Duration ROUND_TRIP = ofMillis(2);

  @Test
  void hopsAreLogarithmic() {
    var simulation = SimulatedChord.ring(0, 256);
    double hops = 0;
    for (ChordNode node : simulation.programs()) {
      hops += simulation.await(node.trace(Rings.anyPosition(simulation))).hops();
    }

    assertThat(hops / 256).isBetween(2.0, 8 / 2.0 + 1);
  }

  @Test
  void lookupsAreRightAtTheInstantThatAThirdFail() {
    var simulation = SimulatedChord.ring(0, 150);
    simulation.machines().subList(0, 50).forEach(Machine::crash);
    List<NodeId> positions = new ArrayList<>();
    List<CompletableFuture<Route>> routes = new ArrayList<>();
    for (int i = 0; i < 1000; i++) {
      positions.add(Rings.anyPosition(simulation));
      routes.add(simulation.programs().get(i % 100).trace(positions.get(i)));
    }

    simulation.runFor(ofSeconds(6));

    for (int i = 0; i < 1000; i++) {
      assertThat(routes.get(i).thenApply(Route::followers))
          .isCompletedWithValue(SimulatedChord.followers(simulation, positions.get(i), 1));
    }
  }

  @Test
  void aRepeatedLookupTakesNoHopOrOne() {
    var simulation = steadyRing(150);
    var ring = Rings.inOrder(simulation);
    ChordNode asker = ring.get(0).program();
    NodeId position = ring.get(111).id();
    assertThat(Rings.time(simulation, asker.followers(position, 3))).isGreaterThan(ROUND_TRIP);

    assertThat(Rings.time(simulation, asker.followers(position, 3))).isZero();
    simulation.runFor(ofSeconds(10));
    assertThat(Rings.time(simulation, asker.followers(position, 3))).isEqualTo(ROUND_TRIP);
  }

  @Test
  void aSilentHopIsPassedLongBeforeItIsCondemned() {
    var simulation = steadyRing(150);
    var ring = Rings.inOrder(simulation);
    List<Peer> asked = new ArrayList<>();
    simulation.network().tap((sender, recipient, parcel) -> asked.add(recipient));
    var first = ring.get(0).program().trace(ring.get(111).id());
    simulation.runFor(Duration.ZERO);
    assertThat(asked).hasSize(1).doesNotContain(ring.get(111).peer());
    ring.stream().filter(hop -> asked.contains(hop.peer())).forEach(hop -> hop.pause(ofSeconds(2)));

    assertThat(Rings.time(simulation, first)).isBetween(Timing.PATIENCE, ofMillis(350));
    assertThat(first.join().followers()).containsExactly(ring.get(111).peer());
  }

  @Test
  void cachedAnswersLearnOfAJoinAndADeath() {
    var simulation = steadyRing(40);
    var ring = Rings.inOrder(simulation);
    ChordNode asker = ring.get(0).program();
    NodeId position = ring.get(30).id().plus(-5);
    simulation.await(asker.followers(position, 3));

    var newcomer = simulation.add(position);
    simulation.runFor(Timing.FRESH.plusMillis(100));
    assertThat(simulation.await(asker.followers(position, 3)))
        .containsExactly(newcomer.peer(), ring.get(30).peer(), ring.get(31).peer());

    ring.get(30).crash();
    simulation.runFor(Timing.STALE);
    assertThat(simulation.await(asker.followers(position, 3)))
        .containsExactly(newcomer.peer(), ring.get(31).peer(), ring.get(32).peer());
  }

  @Test
  void aLateLookupSharesTheRingsVerdict() {
    var simulation = steadyRing(10);
    var ring = Rings.inOrder(simulation);
    ring.get(6).crash();
    simulation.runFor(ofMillis(2900));

    var route = ring.get(0).program().trace(ring.get(6).id());

    assertThat(Rings.time(simulation, route)).isLessThan(ofSeconds(2));
    assertThat(route.join().followers()).containsExactly(ring.get(7).peer());
  }

  @Test
  void aFloodOfLookupsSharesItsQuestionsAndIsBounded() {
    var simulation = steadyRing(5);
    var asker = simulation.machines().get(0);
    long sentBefore = simulation.network().sent(asker.id(), CHORD);

    var lookups =
        IntStream.rangeClosed(0, Router.MAX_LOOKUPS)
            .mapToObj(i -> asker.program().members())
            .toList();

    assertThat(simulation.await(lookups.get(Router.MAX_LOOKUPS - 1))).hasSize(5);
    assertThat(simulation.network().sent(asker.id(), CHORD) - sentBefore).isLessThan(10);
    assertThatThrownBy(lookups.get(Router.MAX_LOOKUPS)::join)
        .hasCauseInstanceOf(RejectedExecutionException.class);
  }

  @Test
  void aSmallRingIdlesAtFourParcelsASecond() {
    var simulation = steadyRing(5);
    long sentBefore = simulation.network().sent(CHORD);

    simulation.runFor(ofSeconds(60));

    assertThat((simulation.network().sent(CHORD) - sentBefore) / 5.0 / 60).isBetween(3.9, 4.1);
  }

  private static Simulation<ChordNode> steadyRing(int size) {
    var simulation = SimulatedChord.ring(0, size);
    simulation.network().delay(ROUND_TRIP.dividedBy(2), Duration.ZERO);
    return simulation;
  }
}
