package dev.strum.ring.chord;

import dev.strum.ring.NodeId;
import dev.strum.ring.Peer;
import org.jspecify.annotations.Nullable;

/** What is known here of another node. Only {@link Contacts} changes it. */
final class Contact {
  /** The failure detector's opinion. */
  enum Standing {
    TRUSTED,
    /** Owes an answer, and is asked again each tick. */
    AWAITED,
    /** Was silent for too long. Any answer restores it. */
    CONDEMNED,
    /** Said farewell. Only a new incarnation restores it. */
    DEPARTED
  }

  final NodeId id;

  /** The latest incarnation heard of. Any thread may read it. */
  volatile Peer peer;

  Standing standing = Standing.TRUSTED;

  /** This incarnation's latest report. */
  @Nullable View view;

  /** Whether a question has been sent since the last report came. */
  boolean isAsked;

  long lastAskedNanos;
  long awaitedSinceNanos;
  int silentTicks;

  Contact(Peer peer, long nowNanos) {
    this.id = peer.id();
    this.peer = peer;
    this.lastAskedNanos = nowNanos;
  }

  boolean isGone() {
    return standing == Standing.CONDEMNED || standing == Standing.DEPARTED;
  }
}
