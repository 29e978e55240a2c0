package dev.strum.node.door;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;

/**
 * Bounds the memory of all the rows that a node has taken in and not yet stored. Senders wait to
 * begin while it is spent. What has begun goes on without waiting, so nothing can deadlock, and is
 * refused only if it would far overrun the budget. Any thread may call.
 */
public final class ByteBudget {
  /** Small requests may go on up to here, so that bulk loads do not hold up live readings. */
  private static final int SMALL_OVERRUN_FACTOR = 2;

  private static final int SMALL_BYTES = 16 << 10;
  private static final int OVERRUN_FACTOR = 3;

  private record Waiter(long bytes, CompletableFuture<Share> admission) {}

  private final long limitBytes;
  private final Queue<Waiter> waiters = new ArrayDeque<>();
  private long usedBytes;

  public ByteBudget(long limitBytes) {
    this.limitBytes = limitBytes;
  }

  /**
   * Gives a share of this size once there is room, first come first served. A wait may be
   * cancelled.
   */
  public CompletableFuture<Share> admit(long bytes) {
    Waiter waiter = new Waiter(bytes, new CompletableFuture<>());
    synchronized (this) {
      if (bytes <= SMALL_BYTES && usedBytes < SMALL_OVERRUN_FACTOR * limitBytes) {
        usedBytes += bytes;
        return CompletableFuture.completedFuture(new Share(bytes));
      }
      waiters.add(waiter);
    }
    giveBack(0);
    return waiter.admission;
  }

  private void giveBack(long bytes) {
    List<Waiter> admitted = new ArrayList<>();
    synchronized (this) {
      usedBytes -= bytes;
      while (usedBytes < limitBytes && !waiters.isEmpty()) {
        Waiter next = waiters.remove();
        if (!next.admission.isCancelled()) {
          usedBytes += next.bytes;
          admitted.add(next);
        }
      }
    }
    for (Waiter waiter : admitted) {
      if (!waiter.admission.complete(new Share(waiter.bytes))) {
        giveBack(waiter.bytes);
      }
    }
  }

  private synchronized void overdraw(long bytes) {
    if (usedBytes + bytes > OVERRUN_FACTOR * limitBytes) {
      throw new BusyException(
          "this node has no memory for more rows just now; try again, with fewer in each request");
    }
    usedBytes += bytes;
  }

  /** What one request holds. One thread uses it at a time. */
  public final class Share {
    private long bytes;

    private Share(long bytes) {
      this.bytes = bytes;
    }

    /**
     * Takes more at once.
     *
     * @throws BusyException if the node has too little
     */
    public void grow(long moreBytes) {
      overdraw(moreBytes);
      bytes += moreBytes;
    }

    /** It may be repeated. */
    public void release() {
      long held = bytes;
      bytes = 0;
      giveBack(held);
    }
  }
}
