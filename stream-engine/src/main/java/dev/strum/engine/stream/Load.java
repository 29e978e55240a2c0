package dev.strum.engine.stream;

import java.util.concurrent.CompletableFuture;

/**
 * A producer that holds back the watermark of every partition, so that none of its rows is late.
 * The hold follows the watermarks of its deliveries. It is a lease, which this node renews until
 * the load is finished or closed.
 */
public interface Load extends Producer, AutoCloseable {
  /** Lets go of the watermark, once the deliveries so far are durable. */
  CompletableFuture<Void> finish();

  /** Leaves an unfinished hold to lapse, unless a load with the same id takes it up. */
  @Override
  void close();
}
