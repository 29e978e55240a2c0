package dev.strum.ring.chord;

import dev.strum.proto.ChordMessage.Pointers;
import dev.strum.ring.NodeId;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** This node's pointers. None of them is ever to itself: a node alone has none. */
final class RoutingTable {
  /**
   * When 30% of 1,000 nodes fail at once, the chance that any survivor loses its whole list is 700
   * × 0.3<sup>16</sup>, or three in a million.
   */
  static final int MAX_SUCCESSORS = 16;

  /** In ring order, nearest first. */
  private List<Contact> successors = List.of();

  private @Nullable Contact predecessor;

  /** Finger i follows the position 2<sup>i</sup> ahead. There is none where the list reaches. */
  private final @Nullable Contact[] fingers = new Contact[NodeId.BITS];

  private @Nullable Pointers pointers;

  List<Contact> successors() {
    return successors;
  }

  @Nullable Contact successor() {
    return successors.isEmpty() ? null : successors.get(0);
  }

  @Nullable Contact predecessor() {
    return predecessor;
  }

  /** Everyone pointed at, perhaps more than once. */
  List<Contact> everyone() {
    List<Contact> everyone = new ArrayList<>(distinctFingers());
    everyone.addAll(successors);
    if (predecessor != null) {
      everyone.add(predecessor);
    }
    return everyone;
  }

  void setSuccessors(List<Contact> newSuccessors) {
    if (!newSuccessors.equals(successors)) {
      successors = List.copyOf(newSuccessors);
      invalidate();
    }
  }

  void setPredecessor(@Nullable Contact newPredecessor) {
    if (newPredecessor != predecessor) {
      predecessor = newPredecessor;
      invalidate();
    }
  }

  void setFinger(int index, @Nullable Contact finger) {
    if (finger != fingers[index]) {
      fingers[index] = finger;
      invalidate();
    }
  }

  void remove(Contact gone) {
    setSuccessors(successors.stream().filter(contact -> contact != gone).toList());
    if (predecessor == gone) {
      setPredecessor(null);
    }
    for (int i = 0; i < fingers.length; i++) {
      if (fingers[i] == gone) {
        setFinger(i, null);
      }
    }
  }

  /** Must be called when a contact's address may have changed. */
  void invalidate() {
    pointers = null;
  }

  /** The table as it is sent. It is the same object until something changes. */
  Pointers pointers() {
    if (pointers == null) {
      var builder = Pointers.newBuilder();
      if (predecessor != null) {
        builder.setPredecessor(predecessor.peer.toInfo());
      }
      successors.forEach(contact -> builder.addSuccessors(contact.peer.toInfo()));
      distinctFingers().forEach(contact -> builder.addFingers(contact.peer.toInfo()));
      pointers = builder.build();
    }
    return pointers;
  }

  private List<Contact> distinctFingers() {
    return Arrays.stream(fingers).filter(Objects::nonNull).distinct().toList();
  }
}
