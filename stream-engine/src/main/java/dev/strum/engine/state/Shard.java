package dev.strum.engine.state;

import dev.strum.columns.Batch;
import dev.strum.columns.Watermarks;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * A range of key groups and its state, which is a block on the heap, evicted, or nothing. Outside
 * this package it is only a name to give back to {@link KeyedState}, whose lock guards it.
 */
public final class Shard<B extends Block> {
  /** Fewer dead rows than this are not worth a copy of the live ones. */
  private static final int LEAST_DEAD_ROWS_TO_COMPACT = 256;

  private static final int DEAD_ROWS_PER_LIVE_ROW = 2;

  final KeyGroups groups;

  private final IntFunction<B> newBlock;
  private final Budget.Account account;
  private @Nullable B block;
  private @Nullable ColdBlock cold;

  /** What the account was last told. */
  private long heapBytes;

  /** The size that the last block reached, which the next is likely to reach too. */
  private int expectedRows;

  Shard(KeyGroups groups, IntFunction<B> newBlock, Budget.Account account) {
    this.groups = groups;
    this.newBlock = newBlock;
    this.account = account;
  }

  /** The block, brought to the heap for the caller to change, less the input that waits for it. */
  B open() {
    return block != null ? block : replace(export());
  }

  @Nullable ColdBlock cold() {
    return cold;
  }

  List<Batch> export() {
    if (block != null) {
      return block.export();
    }
    return cold != null ? cold.tables() : List.of();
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
    recount();
    return fresh;
  }

  /** Gives all that it holds to an empty shard of the same groups. */
  void passTo(Shard<B> heir) {
    heir.block = block;
    heir.cold = cold;
    block = null;
    cold = null;
    recount();
    heir.recount();
  }

  /** Copies all that it holds to two empty shards, between which the router deals. */
  void copyTo(List<Shard<B>> parts, Router cutter) {
    if (cold != null) {
      List<ColdBlock> halves = cold.cut(cutter);
      parts.get(0).cold = halves.get(0);
      parts.get(1).cold = halves.get(1);
    } else {
      List<Batch> tables = export();
      for (int table = 0; table < tables.size(); table++) {
        for (Router.Share share : cutter.route(tables.get(table))) {
          parts.get(share.owner()).open().load(table, share.rows());
        }
      }
    }
    parts.forEach(Shard::recount);
  }

  void clear() {
    if (cold != null) {
      cold.clear();
    }
    cold = null;
    block = null;
    recount();
  }

  /** Frees dead rows once they well outnumber the living, so the copying is constant for each. */
  void compact() {
    if (block == null) {
      return;
    }
    int live = 0;
    int dead = 0;
    for (Timers timers : block.timers()) {
      live += timers.live();
      dead += timers.size() - timers.live();
    }
    if (live == 0) {
      expectedRows = dead;
      clear();
    } else if (dead >= Math.max(LEAST_DEAD_ROWS_TO_COMPACT, DEAD_ROWS_PER_LIVE_ROW * live)) {
      expectedRows = live + dead;
      replace(block.export());
    }
  }

  /** Leaves nothing on the heap. */
  void evict(Memory memory) {
    if (block != null) {
      cold = ColdBlock.of(block.export(), nextDue(block), memory);
      block = null;
      expectedRows = 0;
    } else if (cold != null) {
      cold.write();
    }
    recount();
  }

  boolean isDueBy(long watermark) {
    if (block != null) {
      return nextDue(block) <= watermark;
    }
    return cold != null && cold.isDueBy(watermark);
  }

  long owesSince() {
    return cold == null ? Watermarks.END : cold.owesSince();
  }

  /** Tells the account of any change in size. */
  void recount() {
    long before = heapBytes;
    heapBytes = block != null ? block.bytes() : cold != null ? cold.heapBytes() : 0;
    account.add(heapBytes - before);
  }

  long heapBytes() {
    return heapBytes;
  }

  long bytes() {
    return cold != null ? cold.bytes() : heapBytes;
  }

  private static long nextDue(Block block) {
    return block.timers().stream().mapToLong(Timers::earliest).min().orElseThrow();
  }
}
