package dev.strum.client;

import dev.strum.columns.Batch;
import dev.strum.columns.UserException;
import dev.strum.columns.Watermarks;
import dev.strum.columns.codec.BatchCodec;
import dev.strum.columns.text.BadRow;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/**
 * Sends rows to one stream, which stores them once each and in order, whatever nodes are lost on
 * the way. It does not wait for one batch's receipt to send the next. Any thread may call.
 *
 * <p>Once it has failed, all that has no receipt fails alike, and so does every later call. Those
 * rows may or may not have been stored.
 */
public final class Producer implements AutoCloseable {
  /** Leaves room in a message for its number and envelope. */
  private static final int MAX_DELIVERY_BYTES = Wire.MAX_REQUEST_BYTES - 64;

  /**
   * Rows that arrive together, under one watermark.
   *
   * @param rows with the {@link StreamInfo#columns}
   * @param badRows records that the sender could not parse, for the stream's rejects
   * @param restFromMicros in a load, a promise that no later delivery has an earlier event time,
   *     which lets the watermark follow. {@link Watermarks#NONE} promises nothing
   */
  public record Delivery(Batch rows, List<BadRow> badRows, long restFromMicros) {}

  private final StreamInfo stream;
  private final Pipeline pipeline;

  Producer(StreamInfo stream, Pipeline pipeline) {
    this.stream = stream;
    this.pipeline = pipeline;
  }

  public StreamInfo stream() {
    return stream;
  }

  /** Sends rows with the {@link StreamInfo#columns}, as {@link #send(Delivery)} does. */
  public CompletableFuture<Receipt> send(Batch rows) {
    return send(new Delivery(rows, List.of(), Watermarks.NONE));
  }

  /**
   * Sends a delivery, after waiting for room if several megabytes have no receipt yet. One that is
   * too large for a message goes as several.
   *
   * @return completes once the rows are durable, on a thread that must not be made to wait
   * @throws UserException if one row is too large for a message. None is then sent
   */
  public CompletableFuture<Receipt> send(Delivery delivery) {
    List<dev.strum.proto.api.Delivery> messages = new ArrayList<>();
    cut(delivery, messages);
    CompletableFuture<Receipt> receipt = pipeline.send(messages.get(0));
    for (var message : messages.subList(1, messages.size())) {
      receipt = receipt.thenCombine(pipeline.send(message), Receipt::plus);
    }
    return receipt;
  }

  /** Waits until all that was sent before is durable, and gives the {@link #total}. */
  public Receipt flush() {
    pipeline.flush();
    return total();
  }

  /** The sum of all receipts so far. */
  public Receipt total() {
    return pipeline.total();
  }

  /** Waits until all that was sent is durable. A load then lets go of the watermark. */
  @Override
  public void close() {
    pipeline.close();
  }

  /** Halves a delivery until each part fits a message, even if none of its rows packs. */
  private void cut(Delivery delivery, List<dev.strum.proto.api.Delivery> messages) {
    int bytes = BatchCodec.maxEncodedBytes(delivery.rows());
    if (bytes <= MAX_DELIVERY_BYTES) {
      dev.strum.proto.api.Delivery message = encode(delivery);
      bytes = message.getSerializedSize(); // Its bad rows count too.
      if (bytes <= MAX_DELIVERY_BYTES) {
        messages.add(message);
        return;
      }
    }
    int count = delivery.rows().size() + delivery.badRows().size();
    if (count == 1) {
      throw new UserException(
          UserException.Category.LIMIT_EXCEEDED,
          "a row for %s takes %d bytes, and the limit is %d"
              .formatted(stream.name(), bytes, MAX_DELIVERY_BYTES));
    }
    cut(part(delivery, 0, count / 2, Watermarks.NONE), messages);
    cut(part(delivery, count / 2, count, delivery.restFromMicros()), messages);
  }

  /** Counts the good rows first, and then the bad. */
  private static Delivery part(Delivery whole, int from, int to, long restFromMicros) {
    int good = whole.rows().size();
    return new Delivery(
        whole.rows().gather(IntStream.range(from, Math.min(to, good)).toArray()),
        whole.badRows().subList(Math.max(from - good, 0), Math.max(to - good, 0)),
        restFromMicros);
  }

  private static dev.strum.proto.api.Delivery encode(Delivery delivery) {
    var message = dev.strum.proto.api.Delivery.newBuilder().setBatch(Wire.encode(delivery.rows()));
    for (BadRow row : delivery.badRows()) {
      message
          .addBadRowsBuilder()
          .setInput(row.input())
          .setLine(row.line())
          .setText(row.text())
          .setReason(row.reason());
    }
    if (delivery.restFromMicros() != Watermarks.NONE) {
      message.setRestFromMicros(delivery.restFromMicros());
    }
    return message.build();
  }
}
