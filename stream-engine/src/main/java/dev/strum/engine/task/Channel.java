package dev.strum.engine.task;

import dev.strum.columns.Batch;
import dev.strum.columns.Watermarks;
import java.util.ArrayDeque;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Batches, barriers and watermarks on their way from one task to another, in order. Rows take
 * credit, by their number and their bytes, until they are received. Watermarks take none, since a
 * newer one replaces the one before. A slow receiver also sets an <i>allowance</i>, of the rows
 * that it takes in a span of its {@link Pace}.
 */
public final class Channel {
  private static final int CREDIT_ROWS = 8 * Batch.TARGET_ROWS;

  /** What a batch costs besides its rows, so that tiny ones are bounded too. */
  private static final int ROWS_PER_BATCH = 64;

  /** Lets small batches flow several at a time, however little memory there is. */
  private static final long LEAST_CREDIT_BYTES = 64 << 10;

  /** What a channel holds, after the watermark that was sent before it. */
  public sealed interface Item {
    long watermarkBefore();
  }

  /** Some rows. */
  public record Rows(long watermarkBefore, Batch batch) implements Item {}

  /** The end of the rows that a checkpoint covers. */
  public record Barrier(long watermarkBefore, long checkpoint) implements Item {}

  private final Runnable wakeSender;
  private final Runnable wakeReceiver;
  private final Queue<Item> items = new ArrayDeque<>();
  private long latestWatermark = Watermarks.NONE;
  private int credit = CREDIT_ROWS;
  private int waitingRows;
  private long creditBytes = Long.MAX_VALUE;
  private long waitingBytes;
  private volatile int allowance = CREDIT_ROWS;
  private boolean abandoned;

  public Channel(Runnable wakeSender, Runnable wakeReceiver) {
    this.wakeSender = wakeSender;
    this.wakeReceiver = wakeReceiver;
  }

  /** If not, the sender is woken once it has. */
  public synchronized boolean hasCredit() {
    return credit > 0 && waitingRows < allowance && waitingBytes < creditBytes;
  }

  /** Keeps wide rows from filling the heap. The batch that passes the limit is still taken. */
  synchronized void limitBytes(long bytes) {
    creditBytes = Math.max(LEAST_CREDIT_BYTES, bytes);
  }

  public int allowance() {
    return allowance;
  }

  /** Only the receiver may call this. */
  public void allow(int rows) {
    int wanted = Math.min(Math.max(1, rows), CREDIT_ROWS);
    if (wanted == allowance) {
      return;
    }
    boolean regainedCredit;
    synchronized (this) {
      boolean hadCredit = hasCredit();
      allowance = wanted;
      regainedCredit = !hadCredit && hasCredit();
    }
    if (regainedCredit) {
      wakeSender.run();
    }
  }

  /**
   * How long the receiver will need for so many rows, or 0 if it is too fast for that to matter.
   */
  double spansFor(int rows) {
    int allowed = allowance;
    return allowed < CREDIT_ROWS ? (double) rows / allowed : 0;
  }

  public void send(Batch batch) {
    synchronized (this) {
      if (abandoned) {
        return;
      }
      items.add(new Rows(latestWatermark, batch));
      credit -= batch.size() + ROWS_PER_BATCH;
      waitingRows += batch.size();
      waitingBytes += batch.retainedBytes();
    }
    wakeReceiver.run();
  }

  public void sendBarrier(long checkpoint) {
    synchronized (this) {
      items.add(new Barrier(latestWatermark, checkpoint));
    }
    wakeReceiver.run();
  }

  public void advance(long watermark) {
    synchronized (this) {
      latestWatermark = watermark;
    }
    wakeReceiver.run();
  }

  /** Drops all rows, now and later, since the receiver needs no more. */
  void abandon() {
    synchronized (this) {
      abandoned = true;
      items.removeIf(Rows.class::isInstance);
      credit = CREDIT_ROWS;
      waitingRows = 0;
      waitingBytes = 0;
    }
    wakeSender.run();
  }

  /** The newest watermark that the receiver has reached. */
  public synchronized long watermark() {
    Item next = items.peek();
    return next == null ? latestWatermark : next.watermarkBefore();
  }

  public synchronized @Nullable Item peek() {
    return items.peek();
  }

  public @Nullable Item receive() {
    Item item;
    boolean regainedCredit;
    synchronized (this) {
      boolean hadCredit = hasCredit();
      item = items.poll();
      if (item instanceof Rows rows) {
        credit += rows.batch.size() + ROWS_PER_BATCH;
        waitingRows -= rows.batch.size();
        waitingBytes -= rows.batch.retainedBytes();
      }
      regainedCredit = !hadCredit && hasCredit();
    }
    if (regainedCredit) {
      wakeSender.run();
    }
    return item;
  }
}
