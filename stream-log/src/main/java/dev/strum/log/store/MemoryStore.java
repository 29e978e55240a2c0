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
import java.util.function.BiFunction;

/** A store on the heap, which ends with its process. It answers before a call returns. */
public final class MemoryStore implements Store {
  /** About what the heap spends on a record beside its bytes. */
  private static final int RECORD_OVERHEAD_BYTES = 100;

  /** One record, wherever its owner keeps it. */
  public interface Kept {
    ByteString read();

    /** What it counts against the store's capacity. */
    int heapBytes();

    default void discard() {}
  }

  /** A record that is simply held. */
  public record OnHeap(ByteString read) implements Kept {
    @Override
    public int heapBytes() {
      return read.size();
    }
  }

  private final BiFunction<LogId, ByteString, Kept> keep;
  private final Map<LogId, ByteString> labels = new LinkedHashMap<>();
  private final Map<LogId, NavigableMap<Long, Kept>> records = new LinkedHashMap<>();
  private final long capacityBytes;
  private long usedBytes;

  /** A store that may fill half the heap. */
  public MemoryStore() {
    this((log, record) -> new OnHeap(record));
  }

  /** The same, with a say in where each record is kept. */
  public MemoryStore(BiFunction<LogId, ByteString, Kept> keep) {
    this(Runtime.getRuntime().maxMemory() / 2, keep);
  }

  public MemoryStore(long capacityBytes) {
    this(capacityBytes, (log, record) -> new OnHeap(record));
  }

  private MemoryStore(long capacityBytes, BiFunction<LogId, ByteString, Kept> keep) {
    this.capacityBytes = capacityBytes;
    this.keep = keep;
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
    return completedFuture(
        kept == null
            ? List.of()
            : Runs.take(
                from,
                to,
                enoughBytes,
                offset -> kept.containsKey(offset) ? kept.get(offset).read() : null));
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
        Kept stored = keep.apply(edit.log(), record);
        kept.put(offset++, stored);
        usedBytes += stored.heapBytes() + RECORD_OVERHEAD_BYTES;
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

  private void clear(Map<Long, Kept> doomed) {
    for (Kept record : doomed.values()) {
      usedBytes -= record.heapBytes() + RECORD_OVERHEAD_BYTES;
      record.discard();
    }
    doomed.clear();
  }

  private NavigableMap<Long, Kept> recordsOf(LogId log) {
    return records.computeIfAbsent(log, absent -> new TreeMap<>());
  }
}
