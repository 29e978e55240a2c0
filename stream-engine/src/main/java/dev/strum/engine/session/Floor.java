package dev.strum.engine.session;

import dev.strum.columns.UserException;
import dev.strum.engine.plan.Stage;
import dev.strum.engine.query.Weight;
import java.util.List;
import java.util.concurrent.Semaphore;

/** Bounds the SELECTs and INSERTs that a node's sessions run at once. Any thread may call. */
final class Floor {
  /** By {@link Weight}. */
  private static final int MAX_STATEMENTS = (int) (Runtime.getRuntime().maxMemory() / (2 << 20));

  /** For the chunks that are read ahead, each of which may hold the longest line. */
  private static final int WEIGHT_OF_FILES = 48;

  private final Semaphore room = new Semaphore(MAX_STATEMENTS);

  /** The same work, which fails at once if the node has no room for it. */
  Work admitting(List<Stage> stages, int parallelism, Work work) {
    int weight = Weight.of(stages, parallelism) + (readsFiles(stages) ? WEIGHT_OF_FILES : 0);
    return listener -> {
      if (!room.tryAcquire(weight)) {
        throw new UserException(
            UserException.Category.LIMIT_EXCEEDED,
            ("this node runs %d statements at most and has room for %d more, but this one"
                    + " counts as %d; end some others, or SET a lower 'parallelism'")
                .formatted(MAX_STATEMENTS, room.availablePermits(), weight));
      }
      try {
        work.run(listener);
      } finally {
        room.release(weight);
      }
    };
  }

  private static boolean readsFiles(List<Stage> stages) {
    return Stage.reads(stages).stream()
        .map(read -> read.scan().table().options().get("connector"))
        .anyMatch("filesystem"::equalsIgnoreCase);
  }
}
