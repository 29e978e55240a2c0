package dev.strum.node.daemon;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strum.proto.NewerFormatException;
import dev.strum.proto.NodeRecord;
import dev.strum.ring.NodeId;
import dev.strum.ring.catalog.Catalog;
import dev.strum.ring.catalog.Key;
import dev.strum.ring.catalog.MemoryCatalog;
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
}
