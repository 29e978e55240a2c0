package dev.strum.engine.session;

import dev.strum.columns.UserException;
import java.util.concurrent.Semaphore;

/** Bounds the SELECTs and INSERTs that a node's sessions run at once. Any thread may call. */
final class Floor {
  /** By {@link dev.strum.engine.query.Weight}. */
  private static final int MAX_STATEMENTS = (int) (Runtime.getRuntime().maxMemory() / (2 << 20));

  private final Semaphore room = new Semaphore(MAX_STATEMENTS);

  /** The same work, which fails at once if the node has no room for it. */
  Work admitting(int weight, Work work) {
    return listener -> {
      if (!room.tryAcquire(weight)) {
        throw new UserException(
            UserException.Category.LIMIT_EXCEEDED,
            ("this node runs %d statements at most and has room for %d more, but this one's tasks"
                    + " count as %d; SET a lower 'parallelism', or end some others")
                .formatted(MAX_STATEMENTS, room.availablePermits(), weight));
      }
      try {
        work.run(listener);
      } finally {
        room.release(weight);
      }
    };
  }
}
