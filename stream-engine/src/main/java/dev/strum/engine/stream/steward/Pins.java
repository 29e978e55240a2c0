package dev.strum.engine.stream.steward;

import com.google.protobuf.ByteString;
import dev.strum.engine.stream.access.Ids;
import dev.strum.proto.stream.Pin;
import dev.strum.proto.stream.Summary;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * How far back each reader of a partition may have to go. Requests can come late, as from a deposed
 * coordinator, so a pin never moves back, and a reader that has let go cannot pin again.
 */
final class Pins {
  /** How many readers that have let go are still refused. */
  private static final int MAX_RELEASED = 10_000;

  private final Map<String, Long> offsets = new TreeMap<>();

  /** The digests of their names, oldest first. */
  private final Set<ByteString> released = new LinkedHashSet<>();

  Pins(Summary summary) {
    summary.getPinsList().forEach(pin -> offsets.put(pin.getReader(), pin.getOffset()));
    released.addAll(summary.getReleasedReadersList());
  }

  /**
   * Applies a request, and tells whether it needs a record. A pin that only moves on needs none: a
   * new steward that missed it keeps more, not less.
   */
  boolean note(Pin pin) {
    String reader = pin.getReader();
    ByteString digest = Ids.digest(reader);
    if (released.contains(digest)) {
      return false;
    }
    if (pin.hasOffset()) {
      boolean isNew = !offsets.containsKey(reader);
      offsets.merge(reader, pin.getOffset(), Math::max);
      return isNew;
    }
    offsets.remove(reader);
    released.add(digest);
    if (released.size() > MAX_RELEASED) {
      released.remove(released.iterator().next());
    }
    return true;
  }

  /** The first offset that is pinned, or this one if it comes before. */
  long firstOr(long offset) {
    return offsets.values().stream().reduce(offset, Math::min);
  }

  void addTo(Summary.Builder summary) {
    offsets.forEach(
        (reader, offset) -> summary.addPins(Pin.newBuilder().setReader(reader).setOffset(offset)));
    summary.addAllReleasedReaders(released);
  }
}
