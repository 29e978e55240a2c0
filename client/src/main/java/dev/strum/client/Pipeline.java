package dev.strum.client;

import dev.strum.proto.api.Delivery;
import dev.strum.proto.api.IngestRequest;
import dev.strum.proto.api.IngestResponse;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A producer's requests that have no answer yet. A thread of its own takes the answers, and when a
 * node is lost sends the same requests, under the same numbers, to another.
 */
final class Pipeline {
  static final int MAX_OPEN_BYTES = 8 << 20;
  static final int MAX_OPEN_REQUESTS = 1024;

  private record Unanswered(IngestRequest request, CompletableFuture<Receipt> receipt) {}

  private final Nodes nodes;
  private final Outage outage;
  private final Deque<Unanswered> unanswered = new ArrayDeque<>();

  /** For the next call. In a load, its earliest time follows the receipts. */
  private final IngestRequest.Open.Builder open;

  private @Nullable Call<IngestRequest, IngestResponse> call;
  private long openBytes;
  private long lastNumber;
  private long lastAnsweredNumber;
  private Receipt total = Receipt.NONE;
  private boolean closing;
  private boolean closed;
  private @Nullable RuntimeException failure;

  private Pipeline(Nodes nodes, Outage outage, IngestRequest.Open open) {
    this.nodes = nodes;
    this.outage = outage;
    this.open = open.toBuilder();
  }

  /** Returns once a node has agreed to take the rows. */
  static Pipeline open(Nodes nodes, Outage outage, IngestRequest.Open open) {
    Pipeline pipeline = new Pipeline(nodes, outage, open);
    new Receiver<>(outage, pipeline::connect, pipeline::checkOpen, pipeline::settle, pipeline::fail)
        .start("strum-producer");
    return pipeline;
  }

  /** Numbers a delivery and sends it, once there is room. */
  synchronized CompletableFuture<Receipt> send(Delivery delivery) {
    while (failure == null
        && (openBytes >= MAX_OPEN_BYTES || unanswered.size() >= MAX_OPEN_REQUESTS)) {
      Waits.interruptibly(this::wait);
    }
    Waits.rethrow(failure);
    if (closing) {
      throw new IllegalStateException("the producer is closed");
    }
    return enqueue(
        IngestRequest.newBuilder()
            .setDelivery(delivery.toBuilder().setNumber(++lastNumber))
            .build());
  }

  synchronized void flush() {
    long awaited = lastNumber;
    while (failure == null && lastAnsweredNumber < awaited) {
      Waits.interruptibly(this::wait);
    }
    Waits.rethrow(failure);
  }

  synchronized Receipt total() {
    return total;
  }

  synchronized void close() {
    if (closing) {
      return;
    }
    closing = true;
    try {
      flush();
      if (open.hasLoad()) {
        // No row is left to be late, and a finish whose answer is lost may have moved the
        // watermark.
        open.getLoadBuilder().setBackfill(true);
        var unused =
            enqueue(
                IngestRequest.newBuilder()
                    .setFinish(IngestRequest.Finish.getDefaultInstance())
                    .build());
      }
      while (!unanswered.isEmpty()) {
        Waits.interruptibly(this::wait);
      }
      Waits.rethrow(failure);
    } finally {
      closed = true;
      if (call != null) {
        call.close();
      }
    }
  }

  private CompletableFuture<Receipt> enqueue(IngestRequest request) {
    CompletableFuture<Receipt> receipt = new CompletableFuture<>();
    unanswered.add(new Unanswered(request, receipt));
    openBytes += request.getSerializedSize();
    if (call != null) {
      call.send(request);
    }
    return receipt;
  }

  private Call<IngestRequest, IngestResponse> connect() throws NodeLost {
    IngestRequest opening = detach();
    Call<IngestRequest, IngestResponse> fresh = nodes.call(Wire.INGEST);
    try {
      fresh.send(opening);
      fresh.receive();
      attach(fresh);
      return fresh;
    } catch (RuntimeException failed) {
      fresh.close();
      throw failed;
    }
  }

  /** Leaves the last call, and gives the first request of the next. */
  private synchronized IngestRequest detach() {
    call = null;
    checkOpen();
    return IngestRequest.newBuilder().setOpen(open).build();
  }

  private synchronized void attach(Call<IngestRequest, IngestResponse> fresh) {
    checkOpen();
    call = fresh;
    unanswered.forEach(waiting -> fresh.send(waiting.request()));
    if (unanswered.isEmpty()) {
      outage.end();
    }
  }

  private synchronized void checkOpen() {
    if (closed) {
      throw new StrumException("the producer was closed before its rows were stored");
    }
  }

  /** The future completes before the request leaves the queue, so a flush finds it complete. */
  private void settle(IngestResponse response) {
    var counts = response.getReceipt();
    Receipt receipt =
        new Receipt(
            counts.getAccepted(),
            counts.getLate(),
            counts.getRejected(),
            counts.getDuplicates(),
            List.copyOf(counts.getErrorsList()));
    count(receipt).receipt().complete(receipt);
    dropOldest();
  }

  private synchronized Unanswered count(Receipt receipt) {
    total = total.plus(receipt);
    return unanswered.element();
  }

  private synchronized void dropOldest() {
    IngestRequest request = unanswered.remove().request();
    openBytes -= request.getSerializedSize();
    lastAnsweredNumber = Math.max(lastAnsweredNumber, request.getDelivery().getNumber());
    if (open.hasLoad() && request.getDelivery().hasRestFromMicros()) {
      open.getLoadBuilder().setEarliestMicros(request.getDelivery().getRestFromMicros());
    }
    notifyAll();
  }

  private void fail(RuntimeException cause) {
    giveUp(cause).forEach(waiting -> waiting.receipt().completeExceptionally(cause));
  }

  private synchronized List<Unanswered> giveUp(RuntimeException cause) {
    List<Unanswered> lost = List.copyOf(unanswered);
    unanswered.clear();
    failure = closed && lost.isEmpty() ? null : cause;
    notifyAll();
    return lost;
  }
}
