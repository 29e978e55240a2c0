package dev.strum.ring.simulation;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.strum.proto.ChordMessage;
import dev.strum.proto.Parcel;
import dev.strum.proto.Parcel.ProtocolCase;
import dev.strum.ring.Peer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Each fault really happens; otherwise the tests that rest on it would pass for nothing. */
class SimulationTest {
  private final Simulation<List<Long>> simulation = new Simulation<>(42, SimulationTest::inbox);
  private final Network network = simulation.network();
  private final Machine<List<Long>> alice = simulation.add();
  private final Machine<List<Long>> bob = simulation.add();

  @Test
  void parcelsAreLostReorderedAndCounted() {
    network.lose(0.25);
    for (long number = 0; number < 1000; number++) {
      send(alice, bob.peer(), number);
    }

    simulation.runFor(ofMillis(2));

    assertThat(bob.program()).hasSizeBetween(700, 800).doesNotHaveDuplicates();
    assertThat(bob.program()).isNotEqualTo(bob.program().stream().sorted().toList());
    assertThat(network.sent(alice.id(), ProtocolCase.CHORD)).isEqualTo(1000);
  }

  @Test
  void aMutedNodeStillHears() {
    network.mute(List.of(alice.id()));
    send(alice, bob.peer(), 1);
    send(bob, alice.peer(), 2);

    simulation.runFor(ofSeconds(1));

    assertThat(bob.program()).isEmpty();
    assertThat(alice.program()).containsExactly(2L);
    assertThat(network.reaches(alice.id(), bob.id())).isFalse();
    assertThat(network.reaches(bob.id(), alice.id())).isTrue();
  }

  @Test
  void afterAPauseAlarmsRingBeforeParcelsAreRead() {
    bob.pause(ofSeconds(2));
    send(alice, bob.peer(), 1);
    bob.host().schedule(ofSeconds(1), () -> bob.program().add(2L));
    bob.host().schedule(ofSeconds(1), () -> bob.program().add(3L)).cancel();

    simulation.runFor(ofMillis(1999));
    assertThat(bob.program()).isEmpty();
    simulation.runFor(ofMillis(2));
    assertThat(bob.program()).containsExactly(2L, 1L);
  }

  @Test
  void aRestartLosesAlarmsUnflushedWritesAndTheOldAddress() {
    Peer before = bob.peer();
    bob.host().schedule(ofSeconds(1), () -> bob.program().add(1L));
    bob.disk().write("file", ByteString.copyFromUtf8("flushed"));
    bob.disk().flush();
    bob.disk().write("file", ByteString.copyFromUtf8("lost"));

    bob.restartElsewhere();
    send(alice, before, 2);
    send(alice, bob.peer(), 3);
    simulation.runFor(ofSeconds(2));

    assertThat(bob.program()).containsExactly(3L);
    assertThat(bob.peer().incarnation()).isGreaterThan(before.incarnation());
    assertThat(bob.disk().read("file")).contains(ByteString.copyFromUtf8("flushed"));
  }

  @Test
  void skewMovesOnlyTheDateAndDriftMovesBothClocks() {
    long startNanos = bob.host().elapsedNanos();
    bob.clock().skew(ofSeconds(-1));
    bob.clock().drift(100);

    simulation.runFor(ofSeconds(10));

    assertThat(bob.host().elapsedNanos() - startNanos).isEqualTo(10_001_000_000L);
    assertThat(bob.host().systemMicros() - simulation.nowMicros()).isEqualTo(-999_000);
  }

  @Test
  void aBrokenInvariantNamesTheSeedTheTimeAndTheMachine() {
    simulation.invariantOfEach("its inbox is empty", List::isEmpty);
    bob.host().schedule(ofSeconds(3), () -> bob.program().add(1L));

    assertThatThrownBy(() -> simulation.runFor(ofSeconds(9)))
        .hasMessageContainingAll("seed 42 at 3", bob.toString(), "its inbox is empty");
  }

  private static List<Long> inbox(SimulatedHost host) {
    List<Long> inbox = new ArrayList<>();
    host.listen(
        ProtocolCase.CHORD,
        (sender, parcel) -> inbox.add(parcel.getChord().getAsk().getAskedNanos()));
    return inbox;
  }

  private static void send(Machine<?> sender, Peer recipient, long number) {
    var message = ChordMessage.newBuilder();
    message.getAskBuilder().setAskedNanos(number);
    sender.host().send(recipient, Parcel.newBuilder().setChord(message).build());
  }
}
