package dev.strum.engine.stream.steward;

import com.google.protobuf.ByteString;
import dev.strum.proto.stream.Outcome;
import dev.strum.proto.stream.Part;
import dev.strum.proto.stream.PartId;
import dev.strum.proto.stream.Remembered;
import dev.strum.proto.stream.Summary;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

/** Which parts a partition has stored lately, so that a repeat gets the first one's outcome. */
final class Senders {
  static final int MAX_PRODUCERS = 10_000;
  static final int MAX_KEYS = 100_000;
  private static final int MAX_RECEIPTS = 10_000;
  private static final Comparator<PartId> ORDER =
      Comparator.comparingLong(PartId::getNumber).thenComparingInt(PartId::getPiece);

  private final Map<ByteString, PartId> lastOfProducer = new LinkedHashMap<>();
  private final Map<PartId, Outcome> keys = new LinkedHashMap<>();

  /** The outcomes of producers' parts that had late rows or duplicates. The others go unsaid. */
  private final Map<PartId, Outcome> receipts = new LinkedHashMap<>();

  Senders(Summary summary) {
    summary.getProducersList().forEach(id -> lastOfProducer.put(id.getSender(), id));
    summary.getKeysList().forEach(each -> keys.put(each.getId(), each.getOutcome()));
    summary.getReceiptsList().forEach(each -> receipts.put(each.getId(), each.getOutcome()));
  }

  static Outcome outcomeOf(Part stored) {
    return Outcome.newBuilder()
        .setAccepted(stored.getRows())
        .setLate(stored.getLate())
        .setDuplicates(stored.getDuplicates())
        .build();
  }

  /** What became of a part, if it has been stored. */
  Optional<Outcome> recall(Part part) {
    if (part.getKeyed()) {
      return Optional.ofNullable(keys.get(part.getId()));
    }
    PartId last = lastOfProducer.get(part.getId().getSender());
    return last == null || ORDER.compare(part.getId(), last) > 0
        ? Optional.empty()
        : Optional.of(receipts.getOrDefault(part.getId(), outcomeOf(part)));
  }

  void note(Part stored) {
    // A parsed sender shares the bytes of its whole request, which it must not keep alive.
    ByteString sender = ByteString.copyFrom(stored.getId().getSender().asReadOnlyByteBuffer());
    PartId id = stored.getId().toBuilder().setSender(sender).build();
    if (stored.getKeyed()) {
      put(keys, id, outcomeOf(stored), MAX_KEYS);
      return;
    }
    put(lastOfProducer, sender, id, MAX_PRODUCERS);
    if (stored.getLate() > 0 || stored.getDuplicates() > 0) {
      put(receipts, id, outcomeOf(stored), MAX_RECEIPTS);
    }
  }

  void addTo(Summary.Builder summary) {
    summary.addAllProducers(lastOfProducer.values());
    keys.forEach((id, outcome) -> summary.addKeys(remembered(id, outcome)));
    receipts.forEach((id, outcome) -> summary.addReceipts(remembered(id, outcome)));
  }

  private static Remembered remembered(PartId id, Outcome outcome) {
    return Remembered.newBuilder().setId(id).setOutcome(outcome).build();
  }

  private static <K, V> void put(Map<K, V> recent, K key, V value, int most) {
    recent.remove(key);
    recent.put(key, value);
    if (recent.size() > most) {
      recent.remove(recent.keySet().iterator().next());
    }
  }
}
