package dev.strum.ring.catalog;

import com.google.protobuf.ByteString;
import dev.strum.proto.ArcEntry;
import dev.strum.ring.NodeId;
import java.util.Optional;

/**
 * A key with its value.
 *
 * @param definer the node that wrote the key when it had no value; later writes keep it
 */
public record Entry(Key key, ByteString value, long revision, NodeId definer) {
  static Optional<Entry> from(ArcEntry stored) {
    if (!stored.hasValue()) {
      return Optional.empty();
    }
    Key key = new Key(stored.getNamespace(), stored.getName());
    return Optional.of(
        new Entry(key, stored.getValue(), stored.getRevision(), new NodeId(stored.getDefiner())));
  }
}
