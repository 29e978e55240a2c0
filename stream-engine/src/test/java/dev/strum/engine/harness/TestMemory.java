package dev.strum.engine.harness;

import static com.google.common.base.Preconditions.checkState;

import dev.strum.engine.state.Budget;
import dev.strum.engine.state.ColdStore;
import dev.strum.engine.state.Memory;
import java.nio.ByteBuffer;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** A budget over a cold store on the heap, which fails if an entry is used after it is deleted. */
public final class TestMemory implements ColdStore {
  private final Memory memory;
  private final Set<Entry> entries = ConcurrentHashMap.newKeySet();
  private final AtomicLong writes = new AtomicLong();
  private final AtomicLong readBytes = new AtomicLong();

  public TestMemory(long budgetBytes, long blockBytes) {
    memory = new Memory(new Budget(budgetBytes), blockBytes, this);
  }

  /** Ample, none, or less than so many rows take. */
  public static TestMemory any(Random random, int rows) {
    long blockBytes = random.nextBoolean() ? 32 << 20 : 2048 + 8L * rows;
    return switch (random.nextInt(4)) {
      case 0 -> new TestMemory(0, blockBytes);
      case 1 -> new TestMemory(random.nextInt(100 * rows), blockBytes);
      default -> new TestMemory(Long.MAX_VALUE, blockBytes);
    };
  }

  public Memory memory() {
    return memory;
  }

  public long writes() {
    return writes.get();
  }

  public long readBytes() {
    return readBytes.get();
  }

  public boolean isEmpty() {
    return entries.isEmpty() && memory.budget().usedBytes() == 0;
  }

  @Override
  public Entry put(ByteBuffer bytes) {
    Entry entry =
        new Entry() {
          @Override
          public ByteBuffer read() {
            checkState(entries.contains(this), "read after it was deleted");
            readBytes.addAndGet(bytes.remaining());
            return bytes.duplicate();
          }

          @Override
          public void delete() {
            checkState(entries.remove(this), "deleted twice");
          }
        };
    writes.incrementAndGet();
    entries.add(entry);
    return entry;
  }
}
