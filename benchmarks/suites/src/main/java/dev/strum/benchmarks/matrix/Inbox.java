package dev.strum.benchmarks.matrix;

import com.google.protobuf.ByteString;
import dev.strum.benchmarks.workload.Checksum;
import dev.strum.columns.Schema;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Keeps the payloads that reach a subscriber, and holds a publisher back from outrunning it. */
final class Inbox {
  /** Well within a subscriber's queue on a node. */
  private static final int MOST_BEHIND = 50_000;

  private static final long SILENCE_LIMIT_MILLIS = 60_000;

  private final int expected;
  private final ByteString.Output lines = ByteString.newOutput();
  private int count;
  private int awaited = Integer.MAX_VALUE;
  private @Nullable Exception failure;

  Inbox(int expected) {
    this.expected = expected;
  }

  /** Repeats a step that adds payloads, on a thread of its own, until all have come. */
  void fillBy(Pass.Work step) {
    Thread receiver =
        new Thread(
            () -> {
              try {
                while (!isFull()) {
                  step.run();
                }
              } catch (Exception cause) {
                fail(cause);
              }
            });
    receiver.setDaemon(true);
    receiver.start();
  }

  synchronized void add(ByteString payload) {
    lines.write(payload.toByteArray(), 0, payload.size());
    lines.write('\n');
    if (++count == awaited) {
      notifyAll();
    }
  }

  void keepUpWith(int sent) throws InterruptedException {
    await(sent - MOST_BEHIND);
  }

  void awaitAll() throws InterruptedException {
    await(expected);
  }

  synchronized Checksum checksum(Format format, Schema schema) throws IOException {
    return format.checksum(lines.toByteString().newInput(), schema);
  }

  private synchronized void await(int payloads) throws InterruptedException {
    awaited = payloads;
    while (count < payloads) {
      int before = count;
      if (failure == null) {
        wait(SILENCE_LIMIT_MILLIS);
      }
      if (count == before) {
        throw new IllegalStateException(
            "only %d of %d messages came".formatted(count, expected), failure);
      }
    }
  }

  private synchronized boolean isFull() {
    return count >= expected;
  }

  private synchronized void fail(Exception cause) {
    failure = cause;
    notifyAll();
  }
}
