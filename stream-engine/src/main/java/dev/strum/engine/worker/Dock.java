package dev.strum.engine.worker;

import com.google.protobuf.Empty;
import dev.strum.engine.checkpoint.Archive;
import dev.strum.engine.query.Method;
import dev.strum.engine.task.Channel;
import dev.strum.proto.Shipment;
import java.util.concurrent.CompletableFuture;

/**
 * Puts a {@link Courier}'s shipments in a channel, each once, and holds it back by answering late.
 */
final class Dock {
  final Channel channel;

  private long unloaded;
  private volatile CompletableFuture<Empty> room = Method.done();

  Dock(Runnable wakeReceiver) {
    channel = new Channel(this::answerIfRoom, wakeReceiver);
  }

  synchronized CompletableFuture<Empty> unload(Shipment shipment) {
    if (shipment.getNumber() > unloaded) {
      unloaded = shipment.getNumber();
      for (Shipment.Item item : shipment.getItemsList()) {
        channel.advance(item.getWatermarkBefore());
        if (item.hasBatch()) {
          channel.send(Archive.decode(item.getBatch()));
        } else {
          channel.sendBarrier(item.getBarrier());
        }
      }
      channel.advance(shipment.getWatermark());
      room = new CompletableFuture<>();
      answerIfRoom();
    }
    return room;
  }

  private void answerIfRoom() {
    CompletableFuture<Empty> waiting = room;
    if (channel.hasCredit()) {
      waiting.complete(Empty.getDefaultInstance());
    }
  }
}
