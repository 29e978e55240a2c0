package dev.strum.ring.chord;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.strum.proto.ChordMessage.Pointers;
import dev.strum.ring.NodeId;
import dev.strum.ring.Peer;
import java.util.List;

/**
 * The ring as one node reported it.
 *
 * @param askedNanos when it was asked for, by this node's clock; it is no older than that
 */
record View(NodeId owner, Pointers pointers, long askedNanos) {
  List<Peer> successors() {
    return Lists.transform(pointers.getSuccessorsList(), Peer::from);
  }

  List<Peer> fingers() {
    return Lists.transform(pointers.getFingersList(), Peer::from);
  }

  /** The predecessor, if there is one, and the successors. */
  Iterable<Peer> neighbours() {
    return pointers.hasPredecessor()
        ? Iterables.concat(List.of(Peer.from(pointers.getPredecessor())), successors())
        : successors();
  }

  /** Whether the owner knows of no node from this position up to itself. */
  boolean owns(NodeId position) {
    return pointers.hasPredecessor()
        && position.isWithin(new NodeId(pointers.getPredecessor().getId()), owner);
  }

  /** Whether the position is in the stretch of the ring where the owner knows every node. */
  boolean spans(NodeId position) {
    List<Peer> successors = successors();
    return owns(position)
        || (!successors.isEmpty()
            && position.isWithin(owner, successors.get(successors.size() - 1).id()));
  }

  boolean isAsRecentAs(long nanos) {
    return askedNanos - nanos >= 0;
  }
}
