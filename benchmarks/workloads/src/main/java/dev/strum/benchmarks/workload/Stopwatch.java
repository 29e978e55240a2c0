package dev.strum.benchmarks.workload;

import java.time.Duration;
import java.time.Instant;

/**
 * Times a peer's job from the inside, which leaves out its deployment and its teardown. It keeps
 * wall-clock time, as that is what Flink records of its tasks.
 */
public final class Stopwatch {
  private Instant start = Instant.EPOCH;
  private Instant end = Instant.EPOCH;
  private Checksum checksum = Checksum.EMPTY;

  /** The run counts from the last task to be ready. */
  public synchronized void taskReady(Instant time) {
    if (time.isAfter(start)) {
      start = time;
    }
  }

  /** The run counts up to the last sink to end. */
  public synchronized void sinkEnded(Tally tally) {
    end = Instant.now();
    checksum = checksum.plus(tally.checksum());
  }

  public synchronized Measurement measurement() {
    return new Measurement(Duration.between(start, end).toNanos(), checksum);
  }
}
