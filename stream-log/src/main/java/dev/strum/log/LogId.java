package dev.strum.log;

import dev.strum.ring.NodeId;

/**
 * A log's name, which is never used again once the log is dropped.
 *
 * @param kind says which steward serves it
 */
public record LogId(String kind, String name) {
  /** The log's copies are on the nodes that follow this. It must never change. */
  public NodeId position() {
    return NodeId.ofName(toString());
  }

  @Override
  public String toString() {
    return kind + "/" + name;
  }
}
