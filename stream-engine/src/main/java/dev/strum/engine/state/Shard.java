package dev.strum.engine.state;

import com.google.common.collect.Iterators;
import com.google.common.collect.Streams;
import dev.strum.columns.Batch;
import dev.strum.columns.Watermarks;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A range of keys and its state, which is a block on the heap, evicted, or nothing. Outside this
 * package it is only a name to give back to {@link KeyedState}, whose lock guards it.
 */
public final class Shard<B extends Block> {
  /** Fewer dead rows than this are not worth a copy of the live ones. */
  private static final int LEAST_DEAD_ROWS_TO_COMPACT = 256;

  private static final int DEAD_ROWS_PER_LIVE_ROW = 2;

  final KeyGroups groups;

  /** Whether its keys are another task's, so that it is given no rows. */
  boolean isForeign;

  /**
   * Scales its limits, from 0.75 to 1.25. Shards grow alike, and would otherwise all be cut,
   * compacted or enlarged in the same instant.
   */
  final double stagger;

  private final Function<Room, B> newBlock;
  private final Budget.Account account;
  private @Nullable B block;
  private @Nullable ColdBlock cold;

  /** What the account was last told. */
  private long heapBytes;

  /** The size that each table of the last block reached, which the next is likely to reach too. */
  private Room expected = Room.NONE;

  Shard(KeyGroups groups, Function<Room, B> newBlock, Budget.Account account) {
    this.groups = groups;
    this.newBlock = newBlock;
    this.account = account;
    long hash = KeyHash.hash(groups.from().position() + groups.to().position());
    stagger = 0.75 + 0.5 * (double) (hash >>> Integer.SIZE) / (1L << Integer.SIZE);
  }

  /** The block, brought to the heap for the caller to change, less the input that waits for it. */
  B open() {
    return block != null ? block : replace(export());
  }

  /** Gives up the evicted block for another. */
  Pages openPages(Memory memory, Shelf shelf) {
    ColdBlock before = cold;
    if (before == null) {
      throw new IllegalStateException(groups + " is on the heap");
    }
    cold = new ColdBlock(memory);
    return new Pages(before, cold, shelf);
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

  /** As {@link #export}, in pieces that each have some rows of one table. */
  Iterator<List<Batch>> exportPages(long pageBytes) {
    Iterator<Increment.Input> pages;
    if (cold != null) {
      pages = cold.tablePages();
    } else {
      List<Batch> tables = export();
      pages = ColdBlock.numbered(tables.size(), table -> Pages.of(tables.get(table), pageBytes));
    }
    return Iterators.transform(
        pages,
        page -> {
          List<Batch> tables = new ArrayList<>(Collections.nCopies(page.input(), Snapshot.NO_ROWS));
          tables.add(page.rows());
          return tables;
        });
  }

  /** Makes these tables the whole state. */
  B replace(List<Batch> tables) {
    clear();
    block = blockOf(tables);
    recount();
    return block;
  }

  /** Adds exported rows to a join's state, wherever that is. */
  void add(List<Batch> tables) {
    if (cold != null) {
      cold.keep(blockOf(tables));
    } else {
      load(tables, open());
    }
    recount();
  }

  /** Gives all that it holds to an empty shard that has its keys. */
  void passTo(Shard<B> heir) {
    heir.block = block;
    heir.cold = cold;
    block = null;
    cold = null;
    recount();
    heir.recount();
  }

  /** Copies all that it holds to some empty shards, among which the router deals. */
  void copyTo(List<Shard<B>> parts, Router cutter) {
    if (cold != null) {
      Streams.forEachPair(
          parts.stream(),
          cold.cut(cutter, parts.size()).stream(),
          (part, piece) -> part.cold = piece);
    } else if (block != null) {
      List<Batch> tables = block.export();
      Batch[][] pieces = new Batch[parts.size()][tables.size()];
      Arrays.stream(pieces).forEach(piece -> Arrays.fill(piece, Snapshot.NO_ROWS));
      for (int table = 0; table < tables.size(); table++) {
        for (Router.Share share : cutter.route(table, tables.get(table))) {
          pieces[share.owner()][table] = share.rows();
        }
      }
      for (int part = 0; part < parts.size(); part++) {
        parts.get(part).replace(List.of(pieces[part]));
        parts.get(part).compact();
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
      if (cold != null && cold.bytes() == 0) {
        clear();
      }
      return;
    }
    long live = block.liveRows();
    long dead = block.allRows() - live;
    if (live == 0
        || dead >= Math.max(LEAST_DEAD_ROWS_TO_COMPACT, stagger * DEAD_ROWS_PER_LIVE_ROW * live)) {
      expected = new Room(block.timers().stream().map(Timers::size).toList());
      if (live == 0) {
        clear();
      } else {
        replace(block.export());
      }
    }
  }

  /** Leaves nothing on the heap. */
  void evict(Memory memory) {
    if (block != null) {
      cold = ColdBlock.of(block, memory);
      block = null;
      expected = Room.NONE;
    } else if (cold != null) {
      cold.write();
    }
    recount();
  }

  boolean isDueBy(long watermark) {
    if (block != null) {
      return block.nextDue() <= watermark;
    }
    return cold != null && cold.isDueBy(watermark);
  }

  boolean hasChanges() {
    return block != null ? block.hasChanges() : cold != null && cold.hasChanges();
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

  /** It has up to half as much room again, so that its next rows do not have it copied. */
  private B blockOf(List<Batch> tables) {
    IntUnaryOperator loaded = table -> table < tables.size() ? tables.get(table).size() : 0;
    List<Integer> capacities = new ArrayList<>();
    for (int table = 0; table < Math.max(tables.size(), expected.tables().size()); table++) {
      capacities.add(
          Math.max(expected.of(table), (int) (loaded.applyAsInt(table) * (0.5 + stagger * 0.75))));
    }
    B fresh = newBlock.apply(new Room(capacities));
    load(tables, fresh);
    return fresh;
  }

  private static void load(List<Batch> tables, Block target) {
    for (int table = 0; table < tables.size(); table++) {
      if (!tables.get(table).isEmpty()) {
        target.load(table, tables.get(table));
      }
    }
  }
}
