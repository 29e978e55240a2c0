package dev.strum.engine.task;

import dev.strum.columns.Batch;
import dev.strum.columns.Watermarks;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Batches and watermarks on their way from one task to another, in order. Each batch takes a credit
 * until it is received. Watermarks take none, since a newer one replaces the one before it.
 */
final class Channel {
  private static final int CREDITS = 16;

  private record Entry(long watermarkBefore, Batch batch) {}

  /** Which input of the receiver's first operator this channel feeds. */
  final int input;

  private final Runnable wakeSender;
  private final Runnable wakeReceiver;
  private final Queue<Entry> entries = new ArrayDeque<>();
  private long latestWatermark = Watermarks.NONE;

  Channel(int input, Runnable wakeSender, Runnable wakeReceiver) {
    this.input = input;
    this.wakeSender = wakeSender;
    this.wakeReceiver = wakeReceiver;
  }

  synchronized boolean hasCredit() {
    return entries.size() < CREDITS;
  }

  void send(Batch batch) {
    synchronized (this) {
      entries.add(new Entry(latestWatermark, batch));
    }
    wakeReceiver.run();
  }

  void advance(long watermark) {
    synchronized (this) {
      latestWatermark = watermark;
    }
    wakeReceiver.run();
  }

  /** The newest watermark that the receiver has reached. */
  synchronized long watermark() {
    Entry next = entries.peek();
    return next == null ? latestWatermark : next.watermarkBefore;
  }

  synchronized boolean isEmpty() {
    return entries.isEmpty();
  }

  @Nullable Batch receive() {
    Entry entry;
    boolean wasFull;
    synchronized (this) {
      wasFull = !hasCredit();
      entry = entries.poll();
    }
    if (wasFull) {
      wakeSender.run();
    }
    return entry == null ? null : entry.batch;
  }
}
