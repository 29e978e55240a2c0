package dev.strum.ring.chord;

import dev.strum.ring.Host;
import dev.strum.ring.NodeId;
import dev.strum.ring.Peer;
import dev.strum.ring.chord.Lookup.Evidence;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The upkeep that looks beyond the neighbours: it repairs fingers, and looks for other rings.
 *
 * <p>Zave's proof assumes that there are no partitions. Stabilizing alone never rejoins rings that
 * have split, nor unwinds one that goes round twice. So a node also has a peer from its book look
 * up the node's own id. Any answer but the node itself is a successor in another ring or lap. It is
 * notified, and stabilizing zips the two together from there. This joins the passive lists of
 * Shafaat, Ghodsi and Haridi, <i>Dealing with Network Partitions in Structured Overlay Networks</i>
 * (2009), to the self-search of Liben-Nowell, Balakrishnan and Karger, <i>Analysis of the Evolution
 * of Peer-to-Peer Systems</i> (2002).
 */
final class Surveyor {
  private final Host host;
  private final Contacts contacts;
  private final RoutingTable table;
  private final PeerBook book;
  private final Router router;
  private final Deque<Contact> unprobed = new ArrayDeque<>();
  private long ticks;
  private long nextProbeTick;
  private @Nullable Contact guide;

  Surveyor(Host host, Contacts contacts, RoutingTable table, PeerBook book, Router router) {
    this.host = host;
    this.contacts = contacts;
    this.table = table;
    this.book = book;
    this.router = router;
  }

  void tick() {
    if (ticks % Timing.FINGER_TICKS == 0) {
      repairFingers();
    }
    if (ticks >= nextProbeTick) {
      probeNext();
    }
    ticks++;
  }

  void heardFrom(Contact contact) {
    if (contact == guide) {
      guide = null;
      rest();
      whenFound(router.findOwnPlace(contact.peer, Evidence.CACHED), this::merge);
    }
  }

  /** Sweeps the book, latest first. Successors are left out: stabilizing learns what they know. */
  private void probeNext() {
    if (unprobed.isEmpty()) {
      book.entries().forEach(unprobed::push);
      unprobed.removeAll(table.successors());
    }
    guide = unprobed.poll();
    if (guide != null) {
      contacts.probe(guide);
    }
    if (unprobed.isEmpty()) {
      rest();
    }
  }

  private void rest() {
    nextProbeTick = ticks + Timing.BOOK_TICKS;
  }

  private void merge(@Nullable Contact stranger) {
    if (stranger != null) {
      contacts.askAsPredecessor(stranger);
    }
  }

  /** A finger that is still right costs one question, since the cache leads straight to it. */
  private void repairFingers() {
    if (table.successors().isEmpty()) {
      return;
    }
    NodeId self = host.self().id();
    NodeId listEnd = table.successors().get(table.successors().size() - 1).id;
    for (int i = 0; i < NodeId.BITS; i++) {
      int index = i;
      NodeId start = self.plus(1L << index);
      if (start.isWithin(self, listEnd)) {
        table.setFinger(index, null);
      } else {
        whenFound(router.find(start, 1, Evidence.CACHED), found -> table.setFinger(index, found));
      }
    }
  }

  /** Hands on the node found, or null for this one. A failed lookup waits for the next round. */
  private void whenFound(CompletableFuture<Route> lookup, Consumer<@Nullable Contact> action) {
    var unused =
        lookup.thenAccept(
            route -> {
              Peer found = route.followers().stream().findFirst().orElse(host.self());
              action.accept(host.self().equals(found) ? null : contacts.of(found));
            });
  }
}
