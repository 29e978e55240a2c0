package dev.strum.node.topic;

import java.util.concurrent.atomic.AtomicLong;

/**
 * Bounds the queues of a node's subscribers, with what is being written to them. They draw on a
 * common store, so that a burst finds room and yet many slow clients cannot fill the heap. Half of
 * it is kept for queues that are small. Any thread may call.
 */
final class Allowances {
  static final long SMALL_BYTES = 256 << 10;
  static final long MAX_BYTES = 64 << 20;

  /** No one subscriber takes more than this part of the store. */
  private static final int SHARES = 4;

  private final long eachBytes;
  private final long reserveBytes;
  private final AtomicLong freeBytes;

  Allowances(long commonBytes) {
    eachBytes = Math.min(MAX_BYTES, commonBytes / SHARES);
    reserveBytes = commonBytes / 2;
    freeBytes = new AtomicLong(commonBytes);
  }

  /** Raises an allowance to at least what is needed, or leaves it as it is if that cannot be. */
  long raise(long allowedBytes, long neededBytes) {
    if (neededBytes > eachBytes) {
      return allowedBytes;
    }
    long raised = withSlack(neededBytes);
    long more = raised - allowedBytes;
    if (freeBytes.addAndGet(-more) < (neededBytes <= SMALL_BYTES ? 0 : reserveBytes)) {
      freeBytes.addAndGet(more);
      return allowedBytes;
    }
    return raised;
  }

  /** Gives back what a queue of this size has no use for. */
  long lower(long allowedBytes, long neededBytes) {
    long lowered = Math.min(allowedBytes, withSlack(neededBytes));
    freeBytes.addAndGet(allowedBytes - lowered);
    return lowered;
  }

  /** So that few messages need touch the store. */
  private static long withSlack(long neededBytes) {
    return neededBytes + Math.min(neededBytes / 4, SMALL_BYTES);
  }
}
