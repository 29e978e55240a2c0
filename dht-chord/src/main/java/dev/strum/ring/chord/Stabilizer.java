package dev.strum.ring.chord;

import com.google.common.collect.Iterables;
import dev.strum.proto.ChordMessage;
import dev.strum.ring.NodeId;
import dev.strum.ring.Peer;
import java.util.ArrayList;
import java.util.List;

/**
 * Zave's stabilize and rectify: a successor is adopted only on its own report and together with its
 * list, dead heads are dropped, and a predecessor gives way to a nearer one or to silence.
 *
 * <p>There are two departures, both for speed. Any node heard of that is nearer than the successor
 * is tried, and not only the successor's predecessor. And a predecessor that is displaced is told
 * at once, so that joins and merges run at the pace of the network and not of ticks.
 */
final class Stabilizer {
  private final NodeId self;
  private final Contacts contacts;
  private final RoutingTable table;
  private int predecessorSilentTicks;

  Stabilizer(NodeId self, Contacts contacts, RoutingTable table) {
    this.self = self;
    this.contacts = contacts;
    this.table = table;
  }

  void tick() {
    if (++predecessorSilentTicks > Timing.SILENT_TICKS) {
      table.setPredecessor(null);
    }
    Contact successor = table.successor();
    if (successor != null) {
      boolean isSuspect = contacts.isSilent(successor);
      contacts.askAsPredecessor(successor);
      if (isSuspect) {
        // Neighbours often fail together, and their trials should not run one after another.
        table.successors().forEach(contacts::ask);
      }
    }
  }

  /** Learns from any node's report. */
  void stabilize(Contact sender, View view) {
    if (sender == table.successor()) {
      copySuccessors(sender, view);
    } else if (isNearer(sender.id)) {
      copySuccessors(sender, view);
      contacts.askAsPredecessor(sender);
    }
    for (Peer peer : Iterables.concat(view.neighbours(), view.fingers())) {
      consider(peer);
    }
  }

  /** Notifies a node that a lookup has just shown to follow this one in its ring. */
  void approach(Contact follower) {
    if (follower.view != null && isNearer(follower.id)) {
      copySuccessors(follower, follower.view);
    }
    contacts.askAsPredecessor(follower);
  }

  /** Probes a node that would be a better successor. It is adopted if it answers. */
  void consider(Peer peer) {
    if (isNearer(peer.id())) {
      contacts.probe(contacts.of(peer));
    }
  }

  /** Hears a node's claim to be the predecessor. */
  void rectify(Contact claimant) {
    consider(claimant.peer);
    Contact predecessor = table.predecessor();
    if (predecessor != null && predecessor != claimant) {
      if (!claimant.id.isBetween(predecessor.id, self)) {
        return;
      }
      contacts.send(predecessor, ChordMessage.newBuilder().setNewcomer(claimant.peer.toInfo()));
    }
    table.setPredecessor(claimant);
    predecessorSilentTicks = 0;
  }

  /** Forgets nodes that are gone, and turns to the next successor if need be. */
  void drop(List<Contact> gone) {
    Contact before = table.successor();
    gone.forEach(table::remove);
    Contact after = table.successor();
    if (after != null && after != before) {
      contacts.askAsPredecessor(after);
    }
  }

  private void copySuccessors(Contact successor, View view) {
    List<Contact> list = new ArrayList<>(List.of(successor));
    NodeId last = successor.id;
    for (Peer peer : view.successors()) {
      if (list.size() == RoutingTable.MAX_SUCCESSORS || !peer.id().isBetween(last, self)) {
        break;
      }
      last = peer.id();
      Contact contact = contacts.of(peer);
      if (contact.isGone()) {
        contacts.probe(contact);
      } else {
        list.add(contact);
      }
    }
    table.setSuccessors(list);
  }

  private boolean isNearer(NodeId id) {
    Contact successor = table.successor();
    return id.isBetween(self, successor == null ? self : successor.id);
  }
}
