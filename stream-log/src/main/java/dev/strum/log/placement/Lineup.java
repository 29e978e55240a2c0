package dev.strum.log.placement;

import dev.strum.ring.NodeId;
import java.util.List;
import java.util.stream.Stream;

/**
 * The nodes that keep a log. Any other node frees its copy.
 *
 * @param inSync these have every durable record, so any of them may take over. The primary is first
 * @param lagging these are catching up, or will when they are back
 */
public record Lineup(List<NodeId> inSync, List<NodeId> lagging) {
  public NodeId primary() {
    return inSync.get(0);
  }

  public boolean has(NodeId node) {
    return inSync.contains(node) || lagging.contains(node);
  }

  public List<NodeId> all() {
    return Stream.concat(inSync.stream(), lagging.stream()).toList();
  }
}
