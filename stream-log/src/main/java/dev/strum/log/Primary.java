package dev.strum.log;

import com.google.protobuf.ByteString;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * A log, as its steward sees it during one term. Records have consecutive offsets from 0. Use it on
 * the host's thread, where its futures complete too. They fail only if the term ends first.
 *
 * <p>A record is <i>durable</i> once every in-sync copy has synced it to disk. It then has that
 * offset in all later terms. Others may outlast the term or not, but only as a prefix. A term
 * begins with all its records durable.
 */
public interface Primary {
  LogId log();

  /** The offset of the oldest record that is kept. */
  long start();

  /** The offset that the next record will get. */
  long end();

  /** The records before this offset are durable. */
  long durableEnd();

  /** Adds a record, and gives its offset. Records that come close together share their syncs. */
  long append(ByteString record);

  /** Completes once the records before this offset are durable, which they may be already. */
  CompletableFuture<Void> awaitDurable(long end);

  /**
   * Completes once all records so far are durable, and it is sure that no later term had made a
   * record durable when this was called. An answer that must be up to date waits for it.
   */
  CompletableFuture<Void> confirm();

  /**
   * Durable records from an offset on: at least one, if there is one, and no more once they have so
   * many bytes. Recent ones come from memory.
   *
   * @param from from {@link #start} to {@link #durableEnd}
   */
  CompletableFuture<List<ByteString>> read(long from, int enoughBytes);

  /**
   * Frees the records before an offset, which is at most {@link #durableEnd}. A later term may
   * begin with some of them still there.
   */
  void trim(long start);

  /** Whether the disk of an in-sync copy is so full that new rows should be refused. */
  boolean isFull();
}
