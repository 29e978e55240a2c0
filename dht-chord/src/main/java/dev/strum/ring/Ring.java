package dev.strum.ring;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * Finds nodes. Its answers are good guesses that grant no authority: during churn or a partition,
 * two nodes may get different ones. Any thread may ask. Futures complete on the host's thread, and
 * fail after a bounded time if no answer comes.
 */
public interface Ring {
  /** The most followers that can be asked for. */
  int MAX_FOLLOWERS = 5;

  /**
   * The first live nodes at or after a position, in ring order, and fewer than {@code count} only
   * if the ring has no more. Cheap to repeat: a steady ring answers from a cache or in one hop.
   */
  CompletableFuture<List<Peer>> followers(NodeId position, int count);

  /**
   * Every live node in ring order, beginning with this one. It walks the ring, so is for people.
   */
  CompletableFuture<List<Peer>> members();

  /** The latest that is known here of a node, alive or not. */
  Optional<Peer> peer(NodeId id);
}
