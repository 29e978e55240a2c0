package dev.strum.ring.chord;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strum.ring.NodeId;
import dev.strum.ring.chord.ChordNode.State;
import dev.strum.ring.simulation.Machine;
import dev.strum.ring.simulation.Seeds;
import dev.strum.ring.simulation.SimulatedChord;
import dev.strum.ring.simulation.Simulation;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MembershipTest {
  private static final int SEEDS = 20;

  @Test
  void aFounderFollowsEveryPosition() {
    var simulation = SimulatedChord.ring(0, 1);

    Rings.assertOrdered(simulation);
    Rings.assertRightAnswers(simulation);
  }

  @Test
  void aJoinTakesAFewRoundTrips() {
    Seeds.forEach(
        SEEDS,
        seed -> {
          var simulation = SimulatedChord.ring(seed, 1 + (int) (seed % 20));
          var newcomer = simulation.add();
          assertThat(newcomer.program().status().state()).isEqualTo(State.JOINING);

          assertThat(Rings.time(simulation, newcomer.program().joined())).isLessThan(ofMillis(200));
          assertThat(SimulatedChord.load(newcomer.disk())).isNotEmpty();
          Rings.awaitOrder(simulation, ofMillis(20));
        });
  }

  @Test
  void manyJoinAtOnce() {
    var simulation = new Simulation<>(0, SimulatedChord::start);
    IntStream.range(0, 100).forEach(i -> simulation.add());

    simulation.runFor(ofSeconds(5));

    Rings.assertOrdered(simulation);
    Rings.assertRightAnswers(simulation);
  }

  @Test
  void aSilentSeedIsNamedAndAnotherMayBeTried() {
    var simulation = new Simulation<>(0, ChordNode::new);
    var silent = simulation.add();
    var founder = simulation.add();
    ChordNode node = simulation.add().program();
    founder.program().found();

    assertThatThrownBy(() -> simulation.await(node.join(silent.peer())))
        .hasCauseInstanceOf(TimeoutException.class)
        .hasMessageContaining(silent.peer().address());
    assertThatThrownBy(() -> simulation.await(node.members())).hasMessageContaining("not joined");
    simulation.await(node.join(founder.peer()));
    assertThat(node.status().successor()).contains(founder.peer());
  }

  @Test
  void neighboursKnowOnceALeaveIsDone() {
    var simulation = SimulatedChord.ring(0, 5);
    var ring = Rings.inOrder(simulation);
    ChordNode leaver = ring.get(2).program();

    assertThat(Rings.time(simulation, leaver.leave())).isLessThan(ofMillis(10));

    assertThat(leaver.status().state()).isEqualTo(State.LEAVING);
    assertThat(ring.get(1).program().status().successor()).contains(ring.get(3).peer());
    assertThat(ring.get(3).program().status().predecessor().orElse(null))
        .isNotEqualTo(ring.get(2).peer());
    for (var asker : ring) {
      assertThat(simulation.await(asker.program().members()))
          .hasSize(4)
          .doesNotContain(ring.get(2).peer());
    }
  }

  @Test
  void aLeaveEndsThoughNobodyHearsIt() {
    var simulation = SimulatedChord.ring(0, 3);
    simulation.network().lose(1);

    assertThat(Rings.time(simulation, simulation.programs().get(0).leave()))
        .isBetween(ofSeconds(2), ofSeconds(4));
  }

  @Test
  void allLeaveInTurnAndComeBack() {
    var simulation = SimulatedChord.ring(0, 5);
    for (var machine : simulation.machines()) {
      simulation.await(machine.program().leave());
      machine.crash();
      simulation.runFor(ofSeconds(1));
    }

    for (var machine : simulation.machines()) {
      machine.restart();
      assertThat(Rings.time(simulation, machine.program().joined())).isLessThan(ofSeconds(4));
    }

    Rings.awaitOrder(simulation, ofSeconds(1));
    simulation.runFor(Timing.FRESH);
    Rings.assertRightAnswers(simulation);
  }

  @Test
  void allRestartAtOnceAndAllButOneAtNewAddresses() {
    Seeds.forEach(
        SEEDS,
        seed -> {
          var simulation = SimulatedChord.ring(seed, 6);
          simulation.machines().get(0).restart();
          simulation.machines().subList(1, 6).forEach(Machine::restartElsewhere);

          Rings.awaitOrder(simulation, ofSeconds(5));
          simulation.runFor(ofSeconds(4));
          Rings.assertRightAnswers(simulation);
        });
  }

  @Test
  void aNewAddressIsKnownToAllAtOnce() {
    var simulation = SimulatedChord.ring(0, 5);
    var mover = simulation.machines().get(3);

    mover.restartElsewhere();
    simulation.runFor(ofMillis(10));

    assertThat(simulation.programs())
        .allSatisfy(node -> assertThat(node.peer(mover.id())).contains(mover.peer()));
  }

  @Test
  void aSeedRescuesNodesThatHaveAllMoved() {
    var simulation = SimulatedChord.ring(0, 2);
    simulation.machines().forEach(Machine::restartElsewhere);

    assertThat(SimulatedChord.introduceStrangers(simulation, node -> node)).isEqualTo(1);

    Rings.awaitOrder(simulation, ofSeconds(1));
  }

  @Test
  void ringsSplitForAnHourRejoin() {
    var simulation = SimulatedChord.ring(0, 6);
    simulation.network().partition(ids(simulation.machines().subList(0, 3)));
    simulation.runFor(Duration.ofHours(1));
    assertThat(simulation.await(simulation.programs().get(0).members())).hasSize(3);

    simulation.network().heal();

    Rings.awaitOrder(simulation, ofSeconds(5));
    simulation.runFor(Timing.FRESH);
    Rings.assertRightAnswers(simulation);
  }

  @Test
  void oneEntryInOneBookIsEnoughThoughItIsNoBetterSuccessor() {
    var simulation = new Simulation<>(0, ChordNode::new);
    var first = simulation.add(new NodeId(1));
    var second = simulation.add(new NodeId(2));
    var stranger = simulation.add(new NodeId(3));
    first.program().resume(List.of(second.peer(), stranger.peer()));
    second.program().resume(List.of(first.peer()));
    simulation.runFor(ofSeconds(10));

    stranger.program().found();

    Rings.awaitOrder(simulation, ofSeconds(5));
  }

  @Test
  void aRingThatGoesRoundTwiceUnwinds() {
    int size = 101;
    var simulation = new Simulation<>(0, ChordNode::new);
    IntStream.range(0, size).forEach(i -> simulation.add());
    var ring = Rings.inOrder(simulation);
    List<NodeId> ids = ids(ring);
    // Each can reach only the next but one, and with an odd size that leads through them all.
    simulation
        .network()
        .block(
            (from, to) -> {
              int gap = Math.abs(ids.indexOf(from) - ids.indexOf(to));
              return gap != 2 && gap != size - 2;
            });
    for (int i = 0; i < size; i++) {
      ring.get(i).program().resume(List.of(ring.get((i + 2) % size).peer()));
    }
    simulation.runFor(ofSeconds(12));
    for (int i = 0; i < size; i++) {
      assertThat(ring.get(i).program().status().successor())
          .contains(ring.get((i + 2) % size).peer());
    }

    simulation.network().heal();
    simulation.runFor(ofSeconds(20));

    Rings.assertOrdered(simulation);
  }

  @Test
  void theBookStaysBoundedAsNodesComeAndGo() {
    var simulation = SimulatedChord.ring(0, 2);
    for (int i = 0; i < PeerBook.CAPACITY + 10; i++) {
      var visitor = simulation.add();
      simulation.await(visitor.program().joined());
      simulation.runFor(ofSeconds(1));
      simulation.await(visitor.program().leave());
      visitor.crash();
    }

    assertThat(SimulatedChord.load(simulation.machines().get(0).disk()))
        .hasSize(PeerBook.CAPACITY)
        .contains(simulation.machines().get(1).peer());
  }

  private static List<NodeId> ids(List<Machine<ChordNode>> machines) {
    return machines.stream().map(Machine::id).toList();
  }
}
