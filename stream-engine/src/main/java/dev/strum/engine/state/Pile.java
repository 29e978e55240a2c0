package dev.strum.engine.state;

import dev.strum.columns.Batch;
import dev.strum.columns.codec.BatchCodec;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;

/** Rows of one layout in the cold store, in order. The newest wait on the heap to fill a chunk. */
public final class Pile {
  private final Memory memory;
  private final Queue<ColdStore.Entry> chunks = new ArrayDeque<>();
  private final List<Batch> unwritten = new ArrayList<>();
  private long heapBytes;
  private long addedBytes;

  public Pile(Memory memory) {
    this.memory = memory;
  }

  public void add(Batch rows) {
    if (!rows.isEmpty()) {
      unwritten.add(rows);
      heapBytes += Memory.bytesOf(rows);
      addedBytes += rows.retainedBytes();
      if (heapBytes >= memory.chunkBytes()) {
        write();
      }
    }
  }

  /** Makes a chunk of the rows that are still on the heap. */
  public void write() {
    if (!unwritten.isEmpty()) {
      chunks.add(memory.coldStore().put(BatchCodec.encode(joined(unwritten))));
      unwritten.clear();
      heapBytes = 0;
    }
  }

  public boolean hasChunks() {
    return !chunks.isEmpty();
  }

  public Batch firstChunk() {
    return BatchCodec.decode(chunks.element().read());
  }

  public void removeFirstChunk() {
    chunks.remove().delete();
  }

  /** What all the rows that were ever added took as columns. */
  public long addedBytes() {
    return addedBytes;
  }

  public void clear() {
    chunks.forEach(ColdStore.Entry::delete);
    chunks.clear();
    unwritten.clear();
    heapBytes = 0;
  }

  /** Reads all rows, a chunk at a time. */
  void forEach(Consumer<Batch> reader) {
    chunks.forEach(chunk -> reader.accept(BatchCodec.decode(chunk.read())));
    if (!unwritten.isEmpty()) {
      reader.accept(joined(unwritten));
    }
  }

  /** All rows as one batch, which has no columns if there are none. */
  Batch read() {
    List<Batch> parts = new ArrayList<>();
    forEach(parts::add);
    return parts.isEmpty() ? new Batch(List.of(), 0) : joined(parts);
  }

  long heapBytes() {
    return heapBytes;
  }

  private static Batch joined(List<Batch> parts) {
    return parts.size() == 1 ? parts.get(0) : Batch.concatenate(parts);
  }
}
