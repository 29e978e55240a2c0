package dev.strum.node.door;

import java.time.Duration;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The bytes that one connection or call has sent of messages that are not yet whole. All but the
 * first few draw on the node's quota, and may do so only for a while. Use it on the given thread.
 */
public final class Arrival implements AutoCloseable {
  /** The longest that a body or a large message may take to arrive. */
  public static final Duration PATIENCE = Duration.ofSeconds(60);

  public static final String TOO_SLOW =
      "a message did not arrive within %d seconds".formatted(PATIENCE.toSeconds());

  private static final int FREE_BYTES = 16 << 10;

  private final Quota quota;
  private final ScheduledExecutorService thread;
  private final Runnable onLate;
  private long heldBytes;
  private long beganNanos;
  private @Nullable ScheduledFuture<?> alarm;

  public Arrival(Quota quota, ScheduledExecutorService thread, Runnable onLate) {
    this.quota = quota;
    this.thread = thread;
    this.onLate = onLate;
  }

  /** The quota that all the doors of a node share. */
  public static Quota newQuota() {
    return new Quota(
        Capacity.RECEIVING_BYTES,
        "this node is receiving its limit of %d MiB of large messages at once; try again"
            .formatted(Capacity.RECEIVING_BYTES >> 20));
  }

  /** Throws a {@link BusyException} if the node has no room for so many more. */
  public void grow(long bytes) {
    grow(bytes, false);
  }

  /** The same for a sender that may be one of the {@link Strangers}. */
  public void grow(long bytes, boolean isStranger) {
    long more = drawn(heldBytes + bytes) - drawn(heldBytes);
    if (more > 0) {
      if (isStranger) {
        quota.takeSparingly(more);
      } else {
        quota.take(more);
      }
      if (drawn(heldBytes) == 0) {
        beganNanos = System.nanoTime();
      }
      if (alarm == null) {
        ringIn(PATIENCE.toNanos());
      }
    }
    heldBytes += bytes;
  }

  /** A message of at most so many bytes is whole, and the time for the next begins. */
  public void finish(long bytes) {
    long left = Math.max(0, heldBytes - bytes);
    if (drawn(heldBytes) > 0) {
      quota.giveBack(drawn(heldBytes) - drawn(left));
      beganNanos = System.nanoTime();
    }
    heldBytes = left;
  }

  /** It may be repeated. */
  @Override
  public void close() {
    finish(heldBytes);
    if (alarm != null) {
      alarm.cancel(false);
      alarm = null;
    }
  }

  private void ringIn(long nanos) {
    alarm = thread.schedule(this::onAlarm, nanos, TimeUnit.NANOSECONDS);
  }

  private void onAlarm() {
    alarm = null;
    if (drawn(heldBytes) == 0) {
      return;
    }
    long leftNanos = beganNanos + PATIENCE.toNanos() - System.nanoTime();
    if (leftNanos > 0) {
      ringIn(leftNanos);
    } else {
      onLate.run();
    }
  }

  private static long drawn(long bytes) {
    return Math.max(0, bytes - FREE_BYTES);
  }
}
