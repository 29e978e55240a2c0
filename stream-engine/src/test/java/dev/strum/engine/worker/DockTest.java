package dev.strum.engine.worker;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.strum.proto.Shipment;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class DockTest {
  @Test
  void aShipmentThatCouldNotBeUnloadedIsNeverAcknowledged() {
    Dock dock = new Dock(() -> {});
    var shipment = Shipment.newBuilder().setNumber(1);
    shipment.addItemsBuilder().setBatch(ByteString.copyFromUtf8("no batch"));

    for (int tries = 0; tries < 2; tries++) {
      assertThat(CompletableFuture.completedFuture(shipment.build()).thenCompose(dock::unload))
          .isCompletedExceptionally();
    }
  }
}
