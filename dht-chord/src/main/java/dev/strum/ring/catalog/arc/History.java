package dev.strum.ring.catalog.arc;

import com.google.common.collect.Lists;
import dev.strum.proto.ArcAnswer.News;
import dev.strum.proto.ArcEntry;
import dev.strum.proto.ArcRecord;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * An arc's latest changes. A namespace's horizon is the revision of its last forgotten change, so
 * that a busy namespace does not expire the cursors of a quiet one.
 */
final class History {
  private static final int MAX_CHANGES = 4096;
  private static final int MAX_BYTES = 2 << 20;
  private static final int MAX_HORIZONS = 4096;

  private final Deque<ArcEntry> changes = new ArrayDeque<>();
  private long bytes;

  /** Oldest first. */
  private final Map<String, Long> horizons = new LinkedHashMap<>();

  private long commonHorizon;

  History(long commonHorizon) {
    this.commonHorizon = commonHorizon;
  }

  long commonHorizon() {
    return commonHorizon;
  }

  void add(ArcEntry change) {
    changes.add(change);
    bytes += change.getSerializedSize();
    while (changes.size() > MAX_CHANGES || bytes > MAX_BYTES) {
      forget(changes.remove());
    }
  }

  /** For each namespace, either all its wanted changes after the given revision, or its horizon. */
  News.Builder since(Map<String, Long> afterRevisions, Predicate<ArcEntry> isWanted) {
    News.Builder news = News.newBuilder();
    long oldest = Long.MAX_VALUE;
    for (var interest : afterRevisions.entrySet()) {
      long horizon = horizons.getOrDefault(interest.getKey(), commonHorizon);
      if (interest.getValue() < horizon) {
        news.putHorizons(interest.getKey(), horizon);
      }
      oldest = Math.min(oldest, interest.getValue());
    }
    List<ArcEntry> newestFirst = new ArrayList<>();
    for (var each = changes.descendingIterator(); each.hasNext(); ) {
      ArcEntry change = each.next();
      if (change.getRevision() <= oldest) {
        break;
      }
      if (change.getRevision() > afterRevisions.getOrDefault(change.getNamespace(), Long.MAX_VALUE)
          && !news.containsHorizons(change.getNamespace())
          && isWanted.test(change)) {
        newestFirst.add(change);
      }
    }
    return news.addAllChanges(Lists.reverse(newestFirst));
  }

  void saveTo(List<ArcRecord> records) {
    horizons.forEach(
        (namespace, revision) -> {
          var horizon = ArcRecord.Horizon.newBuilder().setNamespace(namespace);
          records.add(ArcRecord.newBuilder().setHorizon(horizon.setRevision(revision)).build());
        });
    changes.forEach(change -> records.add(ArcRecord.newBuilder().setChange(change).build()));
  }

  void restore(ArcRecord.Horizon horizon) {
    horizons.put(horizon.getNamespace(), horizon.getRevision());
  }

  private void forget(ArcEntry change) {
    bytes -= change.getSerializedSize();
    horizons.remove(change.getNamespace());
    horizons.put(change.getNamespace(), change.getRevision());
    if (horizons.size() > MAX_HORIZONS) {
      var oldest = horizons.values().iterator();
      commonHorizon = oldest.next();
      oldest.remove();
    }
  }
}
