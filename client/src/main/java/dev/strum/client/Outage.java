package dev.strum.client;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Collectors;

/** Paces one thread's tries from node to node, and gives up if none has worked for too long. */
final class Outage {
  /** Something that does no harm if it is done again. */
  @FunctionalInterface
  interface Attempt<T> {
    T make() throws NodeLost;
  }

  private static final long RETRY_MILLIS = 100;

  private final Nodes nodes;
  private final Duration patience;

  /** How each node was last lost. Empty while all is well. */
  private final Map<String, NodeLost> losses = new LinkedHashMap<>();

  private long startNanos;

  Outage(Nodes nodes, Duration patience) {
    this.nodes = nodes;
    this.patience = patience;
  }

  <T> T retry(Attempt<T> attempt) {
    while (true) {
      try {
        return attempt.make();
      } catch (NodeLost lost) {
        note(lost);
      }
    }
  }

  /** Returns when it is time for the next try, which is at once until a node is lost twice. */
  void note(NodeLost lost) {
    if (losses.isEmpty()) {
      startNanos = System.nanoTime();
    }
    nodes.demote(lost.address());
    if (losses.put(lost.address(), lost) != null) {
      if (System.nanoTime() - startNanos > patience.toNanos()) {
        throw failure();
      }
      Waits.interruptibly(() -> Thread.sleep(RETRY_MILLIS));
    }
  }

  /** Whether every node has been tried, and none might merely be slow. */
  boolean isRefusedByAll() {
    return losses.keySet().containsAll(nodes.addresses())
        && losses.values().stream().noneMatch(NodeLost::isSilent);
  }

  /** Work goes on again. */
  void end() {
    losses.clear();
  }

  StrumException failure() {
    return new StrumException(
        losses.values().stream()
            .map(NodeLost::getMessage)
            .collect(Collectors.joining(" or ", "no node answers at ", "")));
  }
}
