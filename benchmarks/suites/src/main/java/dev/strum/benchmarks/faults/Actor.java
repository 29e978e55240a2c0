package dev.strum.benchmarks.faults;

import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A sender or a reader, which repeats one step on a thread of its own. */
final class Actor {
  interface Step {
    /**
     * Does a little work, and reports its progress to the actor.
     *
     * @throws IOException if a node has let it down in a way that is allowed
     */
    void take(Actor actor) throws IOException, InterruptedException;
  }

  private final Thread thread;
  private final AtomicInteger newestId = new AtomicInteger(-1);
  private volatile String lastSetback = "none";
  private volatile @Nullable Exception failure;
  private volatile boolean isStopped;

  Actor(String name, Step step) {
    thread = new Thread(() -> repeat(step), name);
    thread.setDaemon(true);
    thread.start();
  }

  /** Notes a row that was acknowledged, or received. */
  void reach(int id) {
    newestId.accumulateAndGet(id, Math::max);
  }

  /** Throws what has ended it, if anything. */
  void checkSound() {
    if (failure != null) {
      throw new Violation(thread.getName() + " has failed", failure);
    }
  }

  /** Says so if it has not come as far as a row. */
  Optional<String> shortfall(int id) {
    checkSound();
    return newestId.get() >= id
        ? Optional.empty()
        : Optional.of(
            "%s is at row %s of %d (last setback: %s)"
                .formatted(thread.getName(), newestId, id, lastSetback));
  }

  /** Returns once its present step has ended. */
  void stop() throws InterruptedException {
    isStopped = true;
    Patience.until("answer " + thread.getName(), () -> !thread.isAlive());
  }

  private void repeat(Step step) {
    try {
      while (!isStopped) {
        try {
          step.take(this);
        } catch (IOException setback) {
          lastSetback = setback.toString();
          Patience.rest();
        }
      }
    } catch (InterruptedException | RuntimeException fatal) {
      failure = fatal;
    }
  }
}
