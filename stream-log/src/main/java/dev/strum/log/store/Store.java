package dev.strum.log.store;

import com.google.protobuf.ByteString;
import dev.strum.log.LogId;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * One node's copies of logs. Any thread may call, no call blocks, and futures complete on any
 * thread. One that fails means that the disk cannot be trusted, and the node must stop.
 */
public interface Store extends AutoCloseable {
  /**
   * A copy, as it was found.
   *
   * @param end just past its last record, or 0 if it has none
   */
  record Found(LogId log, ByteString label, long end) {}

  /** Every log that has a label. Call it once, before any write. */
  CompletableFuture<List<Found>> load();

  /**
   * Makes all the edits or none, after those of earlier writes. It completes once a loss of power
   * would not undo them.
   */
  CompletableFuture<Void> write(List<Edit> edits);

  /**
   * Records from one offset up to another, as of the completed writes at least. They stop at the
   * first that is missing, or once they have so many bytes and are at least one.
   */
  CompletableFuture<List<ByteString>> read(LogId log, long from, long to, int enoughBytes);

  /** Whether a checksum has failed, in this process or an earlier one. */
  default boolean isDamaged() {
    return false;
  }

  /**
   * Makes a damaged store empty and sound. It takes the place of a load, or follows a failed one.
   */
  default CompletableFuture<Void> discard() {
    throw new IllegalStateException("the store is not damaged");
  }

  /** As of a moment ago. */
  Space space();

  /** May block. Futures that are still open may never complete. */
  @Override
  default void close() {}
}
