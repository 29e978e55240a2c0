package dev.strum.benchmarks.ingest;

import dev.strum.benchmarks.strum.BatchTally;
import dev.strum.benchmarks.workload.Checksum;
import dev.strum.client.SqlSession;
import dev.strum.columns.Batch;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A client that follows a SELECT on a thread of its own, and reads its rows into a checksum. */
final class Follower implements AutoCloseable {
  private static final Duration SILENCE_LIMIT = Duration.ofMinutes(1);

  private final SqlSession session;
  private final BatchTally tally = new BatchTally();
  private @Nullable RuntimeException failure;
  private long firstNanos;
  private long lastNanos;
  private long longestSilenceNanos;

  private Follower(SqlSession session) {
    this.session = session;
  }

  static Follower start(Ring ring, String select, boolean eager) {
    return start(ring, select, eager, rows -> {});
  }

  /** The listener hears each batch as it comes, and all of them before {@link #await} returns. */
  static Follower start(Ring ring, String select, boolean eager, Consumer<Batch> listener) {
    Follower follower = new Follower(ring.client().session());
    if (eager) {
      follower.session.execute("SET 'read' = 'eager'");
    }
    new Thread(() -> follower.follow(select, listener), "follower").start();
    return follower;
  }

  /** Waits for this many rows or more, and gives the checksum of all so far. */
  synchronized Checksum await(long rows) throws InterruptedException {
    long startNanos = System.nanoTime();
    while (tally.checksum().rows() < rows) {
      long heardNanos = tally.checksum().rows() == 0 ? startNanos : Math.max(startNanos, lastNanos);
      long leftNanos = heardNanos + SILENCE_LIMIT.toNanos() - System.nanoTime();
      if (failure != null || leftNanos <= 0) {
        throw new IllegalStateException(
            "only %d of %d results came".formatted(tally.checksum().rows(), rows), failure);
      }
      TimeUnit.NANOSECONDS.timedWait(this, leftNanos);
    }
    return tally.checksum();
  }

  synchronized void awaitMore() throws InterruptedException {
    await(tally.checksum().rows() + 1);
  }

  synchronized double secondsFromFirstToLast() {
    return (double) (lastNanos - firstNanos) / 1e9;
  }

  /** The longest wait between two batches that has ended since the last call. */
  synchronized double takeLongestSilenceSeconds() {
    double seconds = (double) longestSilenceNanos / 1e9;
    longestSilenceNanos = 0;
    return seconds;
  }

  @Override
  public void close() {
    session.close();
  }

  private void follow(String select, Consumer<Batch> listener) {
    try {
      session.run(select, listener.andThen(this::hear)::accept);
    } catch (RuntimeException ended) {
      fail(ended);
    }
  }

  private synchronized void hear(Batch rows) {
    long nowNanos = System.nanoTime();
    if (tally.checksum().rows() == 0) {
      firstNanos = nowNanos;
    } else {
      longestSilenceNanos = Math.max(longestSilenceNanos, nowNanos - lastNanos);
    }
    lastNanos = nowNanos;
    tally.write(rows);
    notifyAll();
  }

  private synchronized void fail(RuntimeException cause) {
    failure = cause;
    notifyAll();
  }
}
