package dev.strum.node.door;

import java.util.concurrent.atomic.AtomicLong;

/** So much of something for all of a node's clients. Nobody waits for it. Any thread may call. */
public final class Quota {
  private final AtomicLong free;
  private final String refusal;

  public Quota(long limit, String refusal) {
    this.free = new AtomicLong(limit);
    this.refusal = refusal;
  }

  /** Throws a {@link BusyException} if there is too little left. */
  public void take(long amount) {
    if (free.getAndUpdate(left -> left < amount ? left : left - amount) < amount) {
      throw new BusyException(refusal);
    }
  }

  public void giveBack(long amount) {
    free.addAndGet(amount);
  }
}
