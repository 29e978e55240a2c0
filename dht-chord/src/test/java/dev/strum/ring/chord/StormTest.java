package dev.strum.ring.chord;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strum.proto.ChordMessage;
import dev.strum.proto.Parcel;
import dev.strum.proto.PeerInfo;
import dev.strum.ring.NodeId;
import dev.strum.ring.Peer;
import dev.strum.ring.simulation.Faults;
import dev.strum.ring.simulation.Seeds;
import dev.strum.ring.simulation.SimulatedChord;
import dev.strum.ring.simulation.Simulation;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Churn, partitions and every other fault, and then calm. */
class StormTest {
  @Test
  void smallRingsEndAsOneOrderedRing() {
    Seeds.forEach(seed -> weather(SimulatedChord.ring(seed, 1 + (int) (seed % 9))));
  }

  @Test
  void soDoRingsLongerThanASuccessorList() {
    Seeds.forEach(10, seed -> weather(SimulatedChord.ring(seed, 30)));
  }

  @Test
  void aSeedDecidesEveryParcel() {
    assertThat(history(7)).hasSizeGreaterThan(1000).isEqualTo(history(7)).isNotEqualTo(history(8));
  }

  @Test
  void theChecksCatchAPlantedPartitionThatNeverHeals() {
    var simulation = SimulatedChord.ring(1, 6);
    List<NodeId> side = List.of(simulation.live().get(0).id(), simulation.live().get(1).id());
    simulation.network().tap((sender, recipient, parcel) -> simulation.network().heal());
    simulation.network().tap((sender, recipient, parcel) -> simulation.network().partition(side));

    assertThatThrownBy(() -> weather(simulation)).hasMessageContaining("one ordered ring");
  }

  @Test
  void theChecksCatchAPlantedReportOutOfOrder() {
    var simulation = SimulatedChord.ring(1, 6);
    var ring = Rings.inOrder(simulation);
    var pointers =
        ChordMessage.Pointers.newBuilder()
            .addSuccessors(ring.get(2).peer().toInfo())
            .addSuccessors(ring.get(1).peer().toInfo());
    var report = ChordMessage.newBuilder();
    report.getReportBuilder().setPointers(pointers);
    var parcel = Parcel.newBuilder().setChord(report).build();
    simulation.schedule(ofSeconds(1), () -> ring.get(0).host().send(ring.get(5).peer(), parcel));
    simulation.network().tap(StormTest::checkReport);

    assertThatThrownBy(() -> simulation.runFor(ofSeconds(2)))
        .hasMessageStartingWith("seed 1 at ")
        .hasMessageContaining("out of order");
  }

  private static void weather(Simulation<ChordNode> simulation) {
    simulation.network().tap(StormTest::checkReport);
    simulation.invariantOfEach(
        "a node that has joined is active",
        node -> !node.joined().isDone() || node.status().state() == ChordNode.State.ACTIVE);
    Faults.storm(simulation, ofSeconds(40));
    SimulatedChord.introduceStrangers(simulation, node -> node);
    simulation.runFor(ofSeconds(25));
    Rings.assertOrdered(simulation);
    Rings.assertRightAnswers(simulation);
  }

  /** Zave's invariant on lists: no repeats, in order, and never as far round as their owner. */
  private static void checkReport(Peer sender, Peer recipient, Parcel parcel) {
    var successors = parcel.getChord().getReport().getPointers().getSuccessorsList();
    NodeId last = sender.id();
    for (PeerInfo successor : successors) {
      var next = new NodeId(successor.getId());
      if (!next.isBetween(last, sender.id()) || successors.size() > RoutingTable.MAX_SUCCESSORS) {
        throw new AssertionError(sender + " tells " + recipient + " of a list out of order");
      }
      last = next;
    }
  }

  private static List<Object> history(long seed) {
    var simulation = SimulatedChord.ring(seed, 20);
    List<Object> history = new ArrayList<>();
    simulation
        .network()
        .tap((from, to, parcel) -> history.add(List.of(simulation.nowNanos(), from, to, parcel)));
    Faults.storm(simulation, ofSeconds(20));
    return history;
  }
}
