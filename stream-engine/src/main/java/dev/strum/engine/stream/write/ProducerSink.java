package dev.strum.engine.stream.write;

import dev.strum.columns.Batch;
import dev.strum.engine.stream.Producer;
import dev.strum.engine.stream.Producer.Receipt;
import dev.strum.engine.task.Sink;
import dev.strum.ring.Async;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Sends each batch as a delivery, and blocks while too many are open. */
final class ProducerSink implements Sink {
  private static final int MAX_OPEN_DELIVERIES = 64;

  private final Producer producer;
  private final String input;
  private final Consumer<Receipt> receipts;
  private final Queue<CompletableFuture<Void>> open = new ArrayDeque<>();
  private long deliveries;
  private long rows;

  ProducerSink(Producer producer, String input, Consumer<Receipt> receipts) {
    this.producer = producer;
    this.input = input;
    this.receipts = receipts;
  }

  @Override
  public void write(Batch batch) {
    while (!open.isEmpty() && (open.size() >= MAX_OPEN_DELIVERIES || open.element().isDone())) {
      Async.await(open.remove());
    }
    long firstLine = rows + 1;
    rows += batch.size();
    Producer.Origin origin = new Producer.Origin(input, row -> firstLine + row);
    open.add(
        producer
            .send(new Producer.Delivery(++deliveries, batch, List.of(), origin))
            .thenAccept(receipts));
  }

  @Override
  public void commit() {
    while (!open.isEmpty()) {
      Async.await(open.remove());
    }
  }
}
