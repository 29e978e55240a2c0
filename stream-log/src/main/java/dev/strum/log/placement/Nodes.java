package dev.strum.log.placement;

import dev.strum.ring.NodeId;

/** What the choice of a lineup depends on. */
public interface Nodes {
  /** Those that are neither leaving nor forgotten, alive or not, clockwise from a position. */
  Iterable<NodeId> stayingFrom(NodeId position);

  int stayingCount();

  boolean isStaying(NodeId node);

  Health health(NodeId node);

  default boolean isUp(NodeId node) {
    return health(node).isUp();
  }

  boolean isFull(NodeId node);

  /** Whether it should get no copy that another node could take, lest it fill up again. */
  boolean wasLatelyFull(NodeId node);

  /** Whether it is about to stop. It keeps its copies, but no log should depend on it. */
  boolean isStopping(NodeId node);
}
