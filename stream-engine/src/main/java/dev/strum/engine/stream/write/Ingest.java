package dev.strum.engine.stream.write;

import com.google.protobuf.ByteString;
import dev.strum.columns.UserException;
import dev.strum.columns.Watermarks;
import dev.strum.columns.text.Timestamps;
import dev.strum.engine.connector.replay.ReplayBudget;
import dev.strum.engine.plan.Table;
import dev.strum.engine.stream.Load;
import dev.strum.engine.stream.Producer;
import dev.strum.engine.stream.Producer.Delivery;
import dev.strum.engine.stream.Producer.Receipt;
import dev.strum.engine.stream.access.Ids;
import dev.strum.engine.stream.access.Partitions;
import dev.strum.engine.stream.access.RejectsTable;
import dev.strum.engine.stream.format.EventTimes;
import dev.strum.engine.task.Sink;
import dev.strum.proto.stream.Part;
import dev.strum.proto.stream.PartId;
import dev.strum.proto.stream.Request;
import dev.strum.ring.site.Site;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** All that a node's clients write to streams. They share one outbox, and so their batches. */
public final class Ingest {
  private final Site site;
  private final Partitions partitions;
  private final Ids ids;
  private final Outbox outbox;
  private final AtomicLong turns = new AtomicLong();

  public Ingest(Site site, Partitions partitions, Ids ids) {
    this.site = site;
    this.partitions = partitions;
    this.ids = ids;
    outbox = new Outbox(Ids.digest("node/" + ids.next()), partitions::ask);
  }

  public Producer producer(Table stream, String producerId) {
    return producer(stream, sentBy(producerDigest(producerId)));
  }

  public CompletableFuture<Receipt> send(Table stream, Optional<String> key, Delivery delivery) {
    Part.Builder sender =
        key.map(name -> sentBy(Ids.digest("key/" + name)).setKeyed(true))
            .orElseGet(Part::newBuilder);
    long number = key.isPresent() ? 0 : turns.getAndIncrement();
    return producer(stream, sender)
        .send(new Delivery(number, delivery.rows(), delivery.badRows(), delivery.origin()));
  }

  public CompletableFuture<Load> load(Table stream, String id, long earliest, boolean backfill) {
    ByteString sender = producerDigest(id);
    Producer producer =
        producer(stream, sentBy(sender).setHold(Watermarks.NONE).setBackfill(backfill));
    return asClient(
        stream,
        () ->
            new StreamLoad(stream, sender, producer, partitions, site.host())
                .begin(earliest, backfill));
  }

  public Sink insert(Table stream, ReplayBudget budget, Consumer<Receipt> receipts) {
    StreamProducer.checkOpenToClients(stream);
    String id = ids.next();
    return new LoadSink(
        stream, earliest -> load(stream, id, earliest, false), budget, site.nowMicros(), receipts);
  }

  public CompletableFuture<Void> advance(Table stream, long watermark) {
    Request request = Request.newBuilder().setAdvance(watermark).build();
    return asClient(
        stream,
        () -> {
          if (watermark == Watermarks.END) {
            return CompletableFuture.allOf(
                partitions.tellAll(stream, request),
                partitions.tellAll(RejectsTable.of(stream), request));
          }
          checkAdvance(stream, watermark);
          return partitions.tellAll(stream, request);
        });
  }

  private void checkAdvance(Table stream, long watermark) {
    if (stream.eventTime().isEmpty()) {
      throw new UserException(
          UserException.Category.INVALID_QUERY,
          "stream %s has no WATERMARK to advance".formatted(stream.name()));
    }
    long nowMicros = site.nowMicros().getAsLong();
    if (EventTimes.dependOnArrival(stream) && watermark > nowMicros) {
      throw new UserException(
          UserException.Category.INVALID_QUERY,
          "the time of stream %s comes from _arrived, so it cannot pass the clock, which is at %s"
              .formatted(stream.name(), Timestamps.format(nowMicros, 0)));
    }
  }

  private static <T> CompletableFuture<T> asClient(
      Table stream, Supplier<CompletableFuture<T>> work) {
    try {
      StreamProducer.checkOpenToClients(stream);
      return work.get();
    } catch (UserException refusal) {
      return CompletableFuture.failedFuture(refusal);
    }
  }

  private Producer producer(Table stream, Part.Builder sender) {
    return new StreamProducer(stream, sender.build(), outbox, site.nowMicros());
  }

  private static ByteString producerDigest(String id) {
    return Ids.digest("producer/" + id);
  }

  private static Part.Builder sentBy(ByteString sender) {
    return Part.newBuilder().setId(PartId.newBuilder().setSender(sender));
  }
}
