package dev.strum.benchmarks.faults;

import com.google.common.base.Stopwatch;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;

/** Waits for what the ring must come to do. It judges whether, and not how fast. */
final class Patience {
  /** Ample for a machine that is many times slower than it should be. */
  static final Duration LIMIT = Duration.ofMinutes(2);

  private static final Duration PERIOD = Duration.ofMillis(250);

  interface Obstacle {
    /** What is still amiss, if anything. */
    Optional<String> find() throws IOException, InterruptedException;
  }

  interface Condition {
    boolean holds() throws IOException, InterruptedException;
  }

  interface Attempt {
    void make() throws IOException, InterruptedException;
  }

  private Patience() {}

  /** An {@link IOException} counts as one more obstacle. */
  static void await(String aim, Obstacle obstacle) throws InterruptedException {
    Stopwatch waited = Stopwatch.createStarted();
    for (var amiss = find(obstacle); amiss.isPresent(); amiss = find(obstacle)) {
      if (waited.elapsed().compareTo(LIMIT) > 0) {
        throw new Violation("the ring failed to %s: %s".formatted(aim, amiss.get()));
      }
      rest();
    }
  }

  static void retry(String aim, Attempt attempt) throws InterruptedException {
    await(
        aim,
        () -> {
          attempt.make();
          return Optional.empty();
        });
  }

  static void until(String aim, Condition condition) throws InterruptedException {
    await(aim, () -> condition.holds() ? Optional.empty() : Optional.of("it takes too long"));
  }

  /** The pause between two tries. */
  static void rest() throws InterruptedException {
    Thread.sleep(PERIOD.toMillis());
  }

  private static Optional<String> find(Obstacle obstacle) throws InterruptedException {
    try {
      return obstacle.find();
    } catch (IOException setback) {
      return Optional.of(setback.toString());
    }
  }
}
