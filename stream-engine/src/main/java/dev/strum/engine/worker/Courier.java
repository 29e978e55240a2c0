package dev.strum.engine.worker;

import dev.strum.columns.Watermarks;
import dev.strum.engine.checkpoint.Archive;
import dev.strum.engine.query.Errands;
import dev.strum.engine.query.Method;
import dev.strum.engine.task.Channel;
import dev.strum.proto.Shipment;
import dev.strum.ring.Peer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Takes what a channel holds to a {@link Dock} on another node, one shipment at a time. Whatever
 * gathers meanwhile goes together, so a busy channel makes few calls and a quiet one has no delay.
 */
final class Courier {
  private static final int ENOUGH_BYTES = 1 << 20;

  final Channel channel;

  private final Run run;
  private final Errands errands;
  private final Peer recipient;
  private final Shipment label;
  private final AtomicBoolean busy = new AtomicBoolean();
  private long shipments;
  private volatile long shippedWatermark = Watermarks.NONE;

  /** Takes a shipment with only its address filled in. */
  Courier(Run run, Errands errands, Peer recipient, Shipment label, Runnable wakeSender) {
    this.run = run;
    this.errands = errands;
    this.recipient = recipient;
    this.label = label;
    channel = new Channel(wakeSender, this::wake);
  }

  private void wake() {
    boolean hasNews = channel.peek() != null || channel.watermark() > shippedWatermark;
    if (hasNews && !busy.getAndSet(true)) {
      run.dependOn(
          CompletableFuture.supplyAsync(this::pack, run.workshop.workers())
              .thenCompose(this::ship)
              .thenRun(
                  () -> {
                    busy.set(false);
                    wake();
                  }));
    }
  }

  private Shipment pack() {
    Shipment.Builder shipment = label.toBuilder().setNumber(++shipments);
    int bytes = 0;
    for (Channel.Item item; bytes < ENOUGH_BYTES && (item = channel.receive()) != null; ) {
      var packed = shipment.addItemsBuilder().setWatermarkBefore(item.watermarkBefore());
      if (item instanceof Channel.Rows rows) {
        bytes += packed.setBatch(Archive.encode(rows.batch())).getBatch().size();
      } else {
        packed.setBarrier(((Channel.Barrier) item).checkpoint());
      }
    }
    shippedWatermark = channel.watermark();
    return shipment.setWatermark(shippedWatermark).build();
  }

  private CompletableFuture<?> ship(Shipment shipment) {
    return errands.insist(() -> Method.SHIP.call(run.workshop.site().calls(), recipient, shipment));
  }
}
