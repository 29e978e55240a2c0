package dev.strum.engine.state;

import dev.strum.columns.Batch;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** A range of key groups and its state, which is a block on the heap, evicted, or nothing. */
final class Shard<B extends Block> {
  /** Fewer dead rows than this are not worth a copy of the live ones. */
  private static final int LEAST_DEAD_ROWS_TO_COMPACT = 256;

  private static final int DEAD_ROWS_PER_LIVE_ROW = 2;

  final KeyGroups groups;

  private final IntFunction<B> newBlock;
  private @Nullable B block;
  private ColdStore.@Nullable Entry evicted;
  private long evictedUntil;

  /** The size that the last block reached, which the next is likely to reach too. */
  private int expectedRows;

  Shard(KeyGroups groups, IntFunction<B> newBlock) {
    this.groups = groups;
    this.newBlock = newBlock;
  }

  /** The block, brought to the heap for the caller to change. */
  B open() {
    return block != null ? block : replace(export());
  }

  List<Batch> export() {
    if (block != null) {
      return block.export();
    }
    return evicted != null ? evicted.read() : List.of();
  }

  /** Makes these tables the whole state. */
  B replace(List<Batch> tables) {
    clear();
    B fresh = newBlock.apply(Math.max(expectedRows, tables.stream().mapToInt(Batch::size).sum()));
    for (int table = 0; table < tables.size(); table++) {
      if (!tables.get(table).isEmpty()) {
        fresh.load(table, tables.get(table));
      }
    }
    block = fresh;
    return fresh;
  }

  /** Gives all that it holds to a shard that makes its next blocks in another way. */
  Shard<B> passTo(IntFunction<B> otherNewBlock) {
    Shard<B> heir = new Shard<>(groups, otherNewBlock);
    heir.block = block;
    heir.evicted = evicted;
    heir.evictedUntil = evictedUntil;
    block = null;
    evicted = null;
    return heir;
  }

  void clear() {
    if (evicted != null) {
      evicted.delete();
    }
    evicted = null;
    block = null;
  }

  /** Frees dead rows once they well outnumber the living, so the copying is constant for each. */
  void compact() {
    if (block == null) {
      return;
    }
    int live = block.timers().stream().mapToInt(Timers::live).sum();
    int dead = block.timers().stream().mapToInt(Timers::size).sum() - live;
    if (live == 0) {
      expectedRows = dead;
      clear();
    } else if (dead >= Math.max(LEAST_DEAD_ROWS_TO_COMPACT, DEAD_ROWS_PER_LIVE_ROW * live)) {
      expectedRows = live + dead;
      replace(block.export());
    }
  }

  void evict(ColdStore store) {
    if (block != null) {
      evictedUntil = nextDue(block);
      evicted = store.put(block.export());
      block = null;
    }
  }

  boolean isDueBy(long watermark) {
    if (block != null) {
      return nextDue(block) <= watermark;
    }
    return evicted != null && evictedUntil <= watermark;
  }

  private static long nextDue(Block block) {
    return block.timers().stream().mapToLong(Timers::earliest).min().orElseThrow();
  }

  long bytes() {
    return block == null ? 0 : block.bytes();
  }
}
