package dev.strum.node.door;

import java.util.concurrent.atomic.AtomicLong;

/** So much of something for all of a node's clients. Nobody waits for it. Any thread may call. */
public final class Quota {
  private final long limit;
  private final AtomicLong free;
  private final String refusal;

  public Quota(long limit, String refusal) {
    this.limit = limit;
    this.free = new AtomicLong(limit);
    this.refusal = refusal;
  }

  /** Throws a {@link BusyException} if there is too little left. */
  public void take(long amount) {
    takeLeaving(0, amount);
  }

  /** For {@link Strangers}, who get nothing once a quarter is taken. */
  void takeSparingly(long amount) {
    takeLeaving(limit - limit / 4, amount);
  }

  public void giveBack(long amount) {
    free.addAndGet(amount);
  }

  private void takeLeaving(long reserve, long amount) {
    long needed = reserve + amount;
    if (free.getAndUpdate(left -> left < needed ? left : left - amount) < needed) {
      throw new BusyException(refusal);
    }
  }
}
