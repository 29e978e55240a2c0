package dev.strum.ring.catalog;

import dev.strum.proto.ArcAnswer;
import dev.strum.proto.ArcRequest;
import dev.strum.ring.NodeId;
import java.util.concurrent.CompletableFuture;

/** The way to the equal stretches of the ring that the catalog is cut into, wherever they live. */
public interface Arcs {
  /** How many there are, unless a ring is founded with more. The count is fixed for its life. */
  int USUAL_COUNT = 8;

  int MAX_COUNT = 64;

  /** How many nodes keep each arc, on a ring that has so many. */
  int COPIES = 3;

  /**
   * Has an arc handle a request, perhaps more than once unless it is a multicast. A failure is a
   * {@link CatalogException}, and comes only after a wait, so that asking again at once is fine.
   */
  CompletableFuture<ArcAnswer> ask(int arc, ArcRequest request);

  /** Where an arc begins. The nodes that follow this position keep it. */
  static NodeId position(int arc, int count) {
    return new NodeId(arc * width(count));
  }

  static int containing(NodeId position, int count) {
    return (int) Long.divideUnsigned(position.bits(), width(count));
  }

  private static long width(int count) {
    return Long.divideUnsigned(-1L, count) + 1;
  }
}
