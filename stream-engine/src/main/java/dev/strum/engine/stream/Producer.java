package dev.strum.engine.stream;

import dev.strum.columns.Batch;
import dev.strum.columns.text.BadRow;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** One sender's way into a stream. Its deliveries are stored in the order they are given. */
public interface Producer {
  /**
   * Rows that arrive together, under one watermark.
   *
   * @param number rises with each delivery of a producer
   * @param rows with the stream's stored columns
   * @param badRows go to the stream's rejects
   */
  record Delivery(long number, Batch rows, List<BadRow> badRows) {}

  /** What became of a delivery. Late rows count among the accepted. */
  record Receipt(long accepted, long late, long rejected) {}

  /** Completes once the rows are durable. The caller bounds how many deliveries are open. */
  CompletableFuture<Receipt> send(Delivery delivery);
}
