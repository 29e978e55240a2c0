package dev.strum.log.store;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.google.protobuf.ByteString;
import dev.strum.log.LogId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/** A store on the heap, which ends with its process. It answers before a call returns. */
public final class MemoryStore implements Store {
  /** About what the heap spends on a record beside its bytes. */
  private static final int RECORD_OVERHEAD_BYTES = 100;

  private final Map<LogId, ByteString> labels = new LinkedHashMap<>();
  private final Map<LogId, NavigableMap<Long, ByteString>> records = new LinkedHashMap<>();
  private final long capacityBytes;
  private long usedBytes;

  /** A store that may fill half the heap. */
  public MemoryStore() {
    this(Runtime.getRuntime().maxMemory() / 2);
  }

  public MemoryStore(long capacityBytes) {
    this.capacityBytes = capacityBytes;
  }

  @Override
  public synchronized CompletableFuture<List<Found>> load() {
    List<Found> found = new ArrayList<>();
    labels.forEach(
        (log, label) -> {
          var kept = recordsOf(log);
          found.add(new Found(log, label, kept.isEmpty() ? 0 : kept.lastKey() + 1));
        });
    return completedFuture(found);
  }

  @Override
  public synchronized CompletableFuture<Void> write(List<Edit> edits) {
    edits.forEach(this::apply);
    return completedFuture(null);
  }

  @Override
  public synchronized CompletableFuture<List<ByteString>> read(
      LogId log, long from, long to, int enoughBytes) {
    var kept = records.get(log);
    return completedFuture(kept == null ? List.of() : Runs.take(from, to, enoughBytes, kept::get));
  }

  @Override
  public synchronized Space space() {
    return new Space(usedBytes, Math.max(0, capacityBytes - usedBytes), 0);
  }

  private void apply(Edit edit) {
    var kept = recordsOf(edit.log());
    if (edit instanceof Edit.Append append) {
      long offset = append.firstOffset();
      for (ByteString record : append.records()) {
        kept.put(offset++, record);
        usedBytes += record.size() + RECORD_OVERHEAD_BYTES;
      }
    } else if (edit instanceof Edit.Erase erase) {
      clear(kept.subMap(erase.from(), erase.to()));
    } else if (edit instanceof Edit.Label label) {
      labels.put(edit.log(), label.label());
    } else {
      clear(kept);
      records.remove(edit.log());
      labels.remove(edit.log());
    }
  }

  private void clear(Map<Long, ByteString> doomed) {
    doomed.values().forEach(record -> usedBytes -= record.size() + RECORD_OVERHEAD_BYTES);
    doomed.clear();
  }

  private NavigableMap<Long, ByteString> recordsOf(LogId log) {
    return records.computeIfAbsent(log, absent -> new TreeMap<>());
  }
}
