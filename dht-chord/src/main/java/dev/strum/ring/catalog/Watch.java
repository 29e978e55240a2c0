package dev.strum.ring.catalog;

import java.util.concurrent.CompletableFuture;

/** A standing interest in a namespace. */
public interface Watch extends AutoCloseable {
  /**
   * Completes once every arc has answered, from when on multicasts reach the watcher. It is
   * cancelled if the watch ends first.
   */
  CompletableFuture<Void> started();

  /** Ends the watch. A call to the watcher that another thread has begun may still finish. */
  @Override
  void close();
}
