package dev.strum.engine.state;

import com.google.common.collect.Iterators;
import com.google.common.collect.Lists;
import dev.strum.columns.Batch;
import dev.strum.columns.Watermarks;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** An evicted block, and the rows that have come for it since. */
final class ColdBlock {
  /** On the heap, state has indexes and room to grow, so it takes about twice what its rows do. */
  static final int HEAP_BYTES_PER_ROW_BYTE = 2;

  private final Memory memory;
  private final List<Pile> tables = new ArrayList<>();
  private final List<Pile> inputs = new ArrayList<>();
  private long evictedRowBytes;
  private long dueAt = Timers.NEVER;
  private boolean hasChanges;

  /** The watermark up to which all its output has been given, or the end if it owes none. */
  private long owesSince = Watermarks.END;

  ColdBlock(Memory memory) {
    this.memory = memory;
  }

  /** Writes out a block. */
  static ColdBlock of(Block block, Memory memory) {
    ColdBlock cold = new ColdBlock(memory);
    try {
      cold.keep(block);
      cold.write();
    } catch (RuntimeException failure) {
      cold.clear();
      throw failure;
    }
    return cold;
  }

  /** The pages of so many tables or inputs, each under its number. */
  static Iterator<Increment.Input> numbered(int count, IntFunction<Iterator<Batch>> pages) {
    return Iterators.concat(
        Iterators.transform(
            IntStream.range(0, count).iterator(),
            number ->
                Iterators.transform(
                    pages.apply(number), rows -> new Increment.Input(number, rows))));
  }

  /** Adds a block's live rows to the tables. */
  void keep(Block block) {
    List<Batch> exported = block.export();
    for (int table = 0; table < exported.size(); table++) {
      Batch rows = exported.get(table);
      pile(tables, table).add(rows);
      evictedRowBytes += rows.isEmpty() ? 0 : rows.retainedBytes();
    }
    dueAt = Math.min(dueAt, block.nextDue());
    hasChanges |= block.hasChanges();
  }

  boolean hasChanges() {
    return hasChanges;
  }

  /** Has rows wait, that came when the operator was at this watermark. */
  void add(Increment.Input input, Waiting waiting, long watermark) {
    Batch rows = waiting.admitted(input.rows());
    if (waiting.dueColumn().isPresent()) {
      long[] times = rows.longs(waiting.dueColumn().getAsInt());
      dueAt = Math.min(dueAt, Arrays.stream(times, 0, rows.size()).min().orElse(dueAt));
      pile(tables, 0).add(rows);
    } else {
      oweSince(watermark);
      pile(inputs, input.input()).add(rows);
    }
  }

  boolean isDueBy(long watermark) {
    return dueAt <= watermark || owesSince != Watermarks.END;
  }

  void oweSince(long watermark) {
    owesSince = Math.min(owesSince, watermark);
  }

  long owesSince() {
    return owesSince;
  }

  /** Whether enough rows have come to pay for reloading the block. */
  boolean hasGatheredEnough() {
    return rowBytes() - evictedRowBytes >= Math.max(evictedRowBytes, memory.blockBytes() / 4);
  }

  List<Batch> tables() {
    return tables.stream().map(Pile::read).toList();
  }

  /** The rows that have yet to be processed. */
  List<Increment.Input> inputs() {
    return Lists.newArrayList(numbered(inputs.size(), input -> inputs.get(input).batches()));
  }

  Iterator<Increment.Input> tablePages() {
    return numbered(tables.size(), table -> tables.get(table).pages());
  }

  Iterator<Increment.Input> inputPages() {
    return numbered(inputs.size(), input -> inputs.get(input).pages());
  }

  /** Copies it into so many, without bringing more than a chunk to the heap. */
  List<ColdBlock> cut(Router cutter, int count) {
    List<ColdBlock> parts = Stream.generate(() -> new ColdBlock(memory)).limit(count).toList();
    parts.forEach(part -> part.dueAt = dueAt);
    parts.forEach(part -> part.hasChanges = hasChanges);
    deal(tables, cutter, Lists.transform(parts, part -> part.tables));
    parts.forEach(part -> part.evictedRowBytes = part.rowBytes());
    deal(inputs, cutter, Lists.transform(parts, part -> part.inputs));
    parts.forEach(part -> part.oweSince(owesSince));
    return parts;
  }

  /** Leaves nothing on the heap. */
  void write() {
    forEachPile(Pile::write);
  }

  void clear() {
    forEachPile(Pile::clear);
  }

  /** About what it would take on the heap. */
  long bytes() {
    return HEAP_BYTES_PER_ROW_BYTE * rowBytes();
  }

  long heapBytes() {
    return sum(Pile::heapBytes);
  }

  private long rowBytes() {
    return sum(Pile::addedBytes);
  }

  private void deal(List<Pile> piles, Router cutter, List<List<Pile>> targets) {
    for (int index = 0; index < piles.size(); index++) {
      List<Pile> parts = new ArrayList<>();
      for (List<Pile> target : targets) {
        parts.add(pile(target, index));
      }
      for (Iterator<Batch> chunks = piles.get(index).batches(); chunks.hasNext(); ) {
        cutter
            .route(index, chunks.next())
            .forEach(share -> parts.get(share.owner()).add(share.rows()));
      }
    }
  }

  private Pile pile(List<Pile> piles, int index) {
    while (piles.size() <= index) {
      piles.add(new Pile(memory));
    }
    return piles.get(index);
  }

  private void forEachPile(Consumer<Pile> action) {
    Stream.concat(tables.stream(), inputs.stream()).forEach(action);
  }

  private long sum(ToLongFunction<Pile> measure) {
    long total = 0;
    for (Pile pile : tables) {
      total += measure.applyAsLong(pile);
    }
    for (Pile pile : inputs) {
      total += measure.applyAsLong(pile);
    }
    return total;
  }
}
