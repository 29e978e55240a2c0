package dev.strum.node.daemon;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strum.proto.NewerFormatException;
import dev.strum.proto.NodeRecord;
import dev.strum.ring.NodeId;
import dev.strum.ring.Peer;
import dev.strum.ring.catalog.Catalog;
import dev.strum.ring.catalog.Key;
import dev.strum.ring.catalog.MemoryCatalog;
import java.util.List;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RegistryTest {
  @Test
  void aRecordInANewerFormatIsRefusedWithItsCause() {
    Catalog catalog = new MemoryCatalog().viewFrom(new NodeId(1));
    var record = NodeRecord.newBuilder().setFormatVersion(2).build();
    catalog.put(new Key("nodes", "next"), record.toByteString()).join();

    assertThatThrownBy(() -> new Registry(catalog).list().join())
        .cause()
        .isInstanceOf(NewerFormatException.class)
        .hasMessageContainingAll("nodes/next", "format 2", "upgrade");
  }

  @Test
  void aLargeRingIsListedLessOften() {
    Registry registry = new Registry(new MemoryCatalog().viewFrom(new NodeId(1)));
    IntConsumer enter =
        id ->
            registry
                .enter(Registry.record(new Peer(new NodeId(id), "n" + id, "a:1", 1), List.of()))
                .join();
    IntStream.range(0, 160).forEach(enter);
    registry.listIfDue().join();
    enter.accept(160);

    for (int turn = 0; turn < 10; turn++) {
      assertThat(registry.lastListing().orElseThrow()).hasSize(160);
      registry.listIfDue().join();
    }

    assertThat(registry.lastListing().orElseThrow()).hasSize(161);
  }
}
