package dev.strum.pubsub.broker;

import com.google.protobuf.ByteString;
import dev.strum.pubsub.Broker;
import dev.strum.pubsub.Event;
import dev.strum.pubsub.Interest;
import dev.strum.pubsub.Mailbox;
import dev.strum.pubsub.Mailboxes;
import dev.strum.pubsub.directory.Directory;
import dev.strum.pubsub.simulation.BrokerRing;
import dev.strum.pubsub.topic.TopicFilter;
import dev.strum.ring.simulation.Machine;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** A simulated ring, and what tests do on it, each step to its end. */
final class Scene {
  final BrokerRing ring;

  Scene(long seed, int nodes) {
    this(new BrokerRing(seed, nodes));
  }

  Scene(BrokerRing ring) {
    this.ring = ring;
  }

  static Interest in(String filter) {
    return Interest.in(TopicFilter.parse(filter));
  }

  static Event event(String topic, String payload) {
    return Event.of(topic, ByteString.copyFromUtf8(payload), 1);
  }

  static String text(Event event) {
    return event.payload().toStringUtf8();
  }

  static Mailbox.Rule rule(Interest interest) {
    return new Mailbox.Rule(interest, ByteString.EMPTY);
  }

  /** Gives the payloads as they come. */
  List<String> subscribe(int node, String filter) {
    return subscribe(node, in(filter));
  }

  List<String> subscribe(int node, Interest interest) {
    List<String> inbox = new ArrayList<>();
    ring.await(ring.broker(node).subscribe(interest, it -> inbox.add(text(it))).established());
    return inbox;
  }

  void publish(int node, String topic, String payload) {
    ring.await(ring.broker(node).publish(event(topic, payload)));
  }

  Mailbox open(int node, String name) {
    return ring.await(ring.broker(node).mailboxes().open(name, Mailboxes.FOREVER));
  }

  Mailbox open(int node, String name, Interest interest) {
    Mailbox mailbox = open(node, name);
    ring.await(mailbox.changeRules(Map.of("rule", rule(interest)), List.of()));
    return mailbox;
  }

  /** All payloads from the mailbox's place on. */
  List<String> drain(Mailbox mailbox) {
    List<String> payloads = new ArrayList<>();
    long from = mailbox.position();
    while (true) {
      Mailbox.Page page = ring.await(mailbox.read(from, 1000));
      if (page.next() == from) {
        return payloads;
      }
      page.letters().forEach(letter -> payloads.add(text(letter.event())));
      from = page.next();
    }
  }

  List<String> retained(int node, Interest interest) {
    List<String> found = new ArrayList<>();
    Broker broker = ring.broker(node);
    ring.await(
        broker.retained(
            interest,
            page -> {
              page.forEach(event -> found.add(text(event)));
              return CompletableFuture.completedFuture(null);
            }));
    return found;
  }

  /** The names of the directory's entries. */
  List<String> directory() {
    return ring.sites.catalog().truth().list(Directory.NAMESPACE).join().entries().stream()
        .map(entry -> entry.key().name())
        .toList();
  }

  /** The index of the node at a layer's root. */
  int rootOf(String layer) {
    Machine<RingBroker> asker = ring.simulation.live().get(0);
    String name =
        ring.await(asker.program().topics()).stream()
            .filter(topic -> topic.name().equals(layer))
            .flatMap(topic -> topic.root().stream())
            .findAny()
            .orElseThrow();
    return ring.simulation.machines().indexOf(ring.machine(name));
  }
}
