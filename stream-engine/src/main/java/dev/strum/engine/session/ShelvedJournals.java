package dev.strum.engine.session;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import dev.strum.engine.checkpoint.Journal;
import dev.strum.engine.state.Memory;
import dev.strum.engine.state.Shelf;
import dev.strum.log.LogId;
import dev.strum.log.store.MemoryStore;
import java.nio.ByteBuffer;
import java.util.function.BiFunction;

/** Keeps a script's checkpoints within its budget, since they are as large as its state. */
final class ShelvedJournals implements BiFunction<LogId, ByteString, MemoryStore.Kept> {
  private record Shelved(Shelf.Item<ByteString> item) implements MemoryStore.Kept {
    @Override
    public ByteString read() {
      return item.read();
    }

    @Override
    public int heapBytes() {
      return 0;
    }

    @Override
    public void discard() {
      item.discard();
    }
  }

  private final Shelf shelf;

  ShelvedJournals(Memory memory) {
    shelf = new Shelf(memory);
  }

  @Override
  public MemoryStore.Kept apply(LogId log, ByteString record) {
    return Journal.isOne(log)
        ? new Shelved(
            shelf.put(
                record,
                record.size(),
                bytes -> ByteBuffer.wrap(bytes.toByteArray()),
                UnsafeByteOperations::unsafeWrap))
        : new MemoryStore.OnHeap(record);
  }

  void clear() {
    shelf.clear();
  }
}
