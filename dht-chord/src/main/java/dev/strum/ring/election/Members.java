package dev.strum.ring.election;

import dev.strum.ring.NodeId;
import dev.strum.ring.Peer;
import dev.strum.ring.Ring;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Says who may be elected to a role. It is asked at first and before each round, on the host's
 * thread. Answers may fail, come late, name the dead, and differ between nodes for a while.
 */
public interface Members {
  /** Any beyond so many are left out, since each ballot names them all. */
  int MAX_COUNT = 256;

  CompletableFuture<List<Peer>> find();

  /** The nodes that follow a name on the ring. */
  static Members near(Ring ring, String name, int count) {
    NodeId position = NodeId.ofName(name);
    return () -> ring.followers(position, count);
  }
}
