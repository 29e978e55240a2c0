package dev.strum.engine.coordinator;

import dev.strum.ring.Host;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.function.BooleanSupplier;

/**
 * Spaces out the checkpoints of all the queries that a node coordinates, so that many small queries
 * commit less often and do not spend the node on commits. Use it on the host's thread.
 */
final class Pacer {
  private final Host host;
  private final Lane forResults;
  private final Lane forTheRest;

  Pacer(Host host) {
    this.host = host;
    forResults = new Lane(Duration.ofMillis(1));
    forTheRest = new Lane(Duration.ofMillis(10));
  }

  /**
   * Queues for a turn, which may come during this call.
   *
   * @param useTurn tells whether it did. If not, the turn goes to the next in the queue
   */
  void await(boolean urgent, BooleanSupplier useTurn) {
    (urgent ? forResults : forTheRest).add(useTurn);
  }

  private final class Lane {
    private final Queue<BooleanSupplier> waiting = new ArrayDeque<>();
    private final long spacingNanos;
    private long nextTurnNanos = host.elapsedNanos();
    private boolean isServing;

    Lane(Duration spacing) {
      spacingNanos = spacing.toNanos();
    }

    void add(BooleanSupplier useTurn) {
      waiting.add(useTurn);
      if (!isServing) {
        nextTurnNanos += Math.max(0, -nanosToNextTurn());
        serve();
      }
    }

    /** An alarm that comes late gives all the turns that have fallen due. */
    private void serve() {
      isServing = true;
      while (!waiting.isEmpty() && nanosToNextTurn() <= 0) {
        if (waiting.remove().getAsBoolean()) {
          nextTurnNanos += spacingNanos;
        }
      }
      isServing = !waiting.isEmpty();
      if (isServing) {
        host.schedule(Duration.ofNanos(Math.max(0, nanosToNextTurn())), this::serve);
      }
    }

    private long nanosToNextTurn() {
      return nextTurnNanos - host.elapsedNanos();
    }
  }
}
