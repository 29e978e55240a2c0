package dev.strum.pubsub.route;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * An event, as the outboxes that hold it see it. They share its memory, so it counts once toward a
 * node's limit, however many they are. Any thread may call.
 */
public final class Cargo {
  private final int bytes;
  private final boolean wantsReceipt;
  private final AtomicInteger holders = new AtomicInteger();

  public Cargo(int bytes, boolean wantsReceipt) {
    this.bytes = bytes;
    this.wantsReceipt = wantsReceipt;
  }

  public int bytes() {
    return bytes;
  }

  public boolean wantsReceipt() {
    return wantsReceipt;
  }

  public boolean isHeld() {
    return holders.get() > 0;
  }

  /** Gives the bytes that are newly kept in memory. */
  public int hold() {
    return holders.getAndIncrement() == 0 ? bytes : 0;
  }

  /** Gives the bytes that are freed. */
  public int release() {
    return holders.decrementAndGet() == 0 ? bytes : 0;
  }
}
