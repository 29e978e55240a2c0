package dev.strum.ring.chord;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strum.proto.ChordMessage.Report;
import dev.strum.ring.NodeId;
import dev.strum.ring.Peer;
import dev.strum.ring.simulation.Simulation;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class ContactsTest {
  private final Simulation<Contacts> simulation =
      new Simulation<>(0, host -> new Contacts(host, () -> {}));
  private final Contacts contacts = simulation.add().program();

  @Test
  void oldNewsOfAnAddressLoses() {
    contacts.of(peer(1, 2));
    contacts.of(peer(1, 1));

    assertThat(contacts.latest(new NodeId(1))).contains(peer(1, 2));
  }

  @Test
  void reportsThatAreOvertakenOrMeantForAnotherStartAreRefused() {
    Contact contact = contacts.of(peer(1, 1));
    long startNanos = simulation.machines().get(0).host().elapsedNanos();
    simulation.runFor(Duration.ofNanos(100));

    assertThat(contacts.accept(contact, report(startNanos - 1))).isNull();
    assertThat(contacts.accept(contact, report(startNanos + 101))).isNull();
    assertThat(contacts.accept(contact, report(startNanos + 50))).isNotNull();
    assertThat(contacts.accept(contact, report(startNanos + 49))).isNull();
  }

  @Test
  void theLongestUnaskedAreForgottenUnlessNeeded() {
    for (int id = 0; id <= Contacts.CAPACITY; id++) {
      contacts.of(peer(id, 1));
      simulation.runFor(Duration.ofMillis(1));
    }

    contacts.forgetExcess(contact -> contact.id.bits() == 0);

    assertThat(contacts.latest(new NodeId(0))).isPresent();
    assertThat(contacts.latest(new NodeId(1))).isEmpty();
    assertThat(contacts.latest(new NodeId(2))).isPresent();
  }

  private static Peer peer(long id, long incarnation) {
    return new Peer(new NodeId(id), "peer", "peer:" + incarnation, incarnation);
  }

  private static Report report(long askedNanos) {
    return Report.newBuilder().setAskedNanos(askedNanos).build();
  }
}
