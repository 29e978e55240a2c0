package dev.strum.engine.stream.write;

import com.google.protobuf.ByteString;
import dev.strum.columns.UserException;
import dev.strum.columns.Watermarks;
import dev.strum.engine.plan.Table;
import dev.strum.engine.stream.Load;
import dev.strum.engine.stream.Producer;
import dev.strum.engine.stream.access.Partitions;
import dev.strum.engine.stream.format.EventTimes;
import dev.strum.proto.stream.Hold;
import dev.strum.proto.stream.Lease;
import dev.strum.proto.stream.Request;
import dev.strum.ring.Async;
import dev.strum.ring.Host;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * A producer with a hold in every partition. A delivery moves the hold where its rows go, and the
 * renewals carry that to the other partitions.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A renewal that fails is followed by another.
final class StreamLoad implements Load {
  private static final Duration RENEWAL = Duration.ofSeconds(1);

  private final Table stream;
  private final ByteString sender;
  private final Producer producer;
  private final Partitions partitions;
  private final Host host;

  /** Completes once all deliveries so far are durable. */
  private CompletableFuture<Void> stored = CompletableFuture.completedFuture(null);

  private volatile long storedWatermark = Watermarks.NONE;
  private volatile boolean closed;

  StreamLoad(Table stream, ByteString sender, Producer producer, Partitions partitions, Host host) {
    this.stream = stream;
    this.sender = sender;
    this.producer = producer;
    this.partitions = partitions;
    this.host = host;
  }

  /** If one partition refuses, the others are let go. */
  CompletableFuture<Load> begin(long earliest, boolean backfill) {
    long from = EventTimes.dependOnArrival(stream) ? Watermarks.NONE : earliest;
    return tell(lease(Math.min(from, Watermarks.END - 1)).setBegins(true).setBackfill(backfill))
        .exceptionallyCompose(
            failure ->
                Async.cause(failure) instanceof UserException
                    ? finish().thenCompose(released -> CompletableFuture.failedFuture(failure))
                    : CompletableFuture.failedFuture(failure))
        .thenApply(
            held -> {
              planRenewal();
              return this;
            });
  }

  @Override
  public Optional<CompletableFuture<Receipt>> sendIfGood(Messages messages) {
    return producer.sendIfGood(messages);
  }

  @Override
  public synchronized CompletableFuture<Receipt> send(Delivery delivery) {
    CompletableFuture<Receipt> receipt = producer.send(delivery);
    long watermark = Math.min(delivery.rows().watermark(), Watermarks.END - 1);
    stored = stored.runAfterBoth(receipt, () -> storedWatermark = watermark);
    return receipt;
  }

  @Override
  public synchronized CompletableFuture<Void> finish() {
    return stored
        .whenComplete((durable, failure) -> close())
        .thenCompose(durable -> tell(lease(Watermarks.END)));
  }

  @Override
  public void close() {
    closed = true;
  }

  private void planRenewal() {
    Async.after(host, RENEWAL)
        .thenRun(
            () -> {
              if (!closed) {
                tell(lease(storedWatermark));
                planRenewal();
              }
            });
  }

  private Lease.Builder lease(long watermark) {
    return Lease.newBuilder().setHold(Hold.newBuilder().setSender(sender).setWatermark(watermark));
  }

  private CompletableFuture<Void> tell(Lease.Builder lease) {
    return partitions.tellAll(stream, Request.newBuilder().setLease(lease).build());
  }
}
