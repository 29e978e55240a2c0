package dev.strum.engine.operator.order;

import com.google.common.collect.AbstractIterator;
import dev.strum.columns.Batch;
import dev.strum.engine.state.Memory;
import dev.strum.engine.state.Pile;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Runs of sorted rows in the cold store. A row's first column is the time at which it is due. */
final class SortedRuns {
  /** A merge has a chunk of each run on the heap. */
  private static final int MAX_RUNS = 32;

  private final RowOrder order;
  private final Memory memory;
  private final List<Run> runs = new ArrayList<>();

  SortedRuns(RowOrder order, Memory memory) {
    this.order = order;
    this.memory = memory;
  }

  /** Stores sorted rows as a run. */
  void add(Iterator<Batch> sorted) {
    Run run = new Run();
    try {
      sorted.forEachRemaining(run::append);
      run.pile.write();
    } catch (RuntimeException failure) {
      run.pile.clear();
      throw failure;
    }
    runs.add(run);
    runs.removeIf(each -> !each.pile.hasChunks());
    if (runs.size() > MAX_RUNS) {
      runs.sort(Comparator.comparingLong(each -> each.pile.addedBytes()));
      add(merge(List.copyOf(runs.subList(0, MAX_RUNS / 2)), Long.MAX_VALUE));
    }
  }

  boolean isDueBy(long watermark) {
    return runs.stream().anyMatch(run -> run.isDueBy(watermark));
  }

  /** Removes the rows that are due as it gives them, in order. */
  Iterator<Batch> takeDueBy(long watermark) {
    return merge(List.copyOf(runs), watermark);
  }

  void clear() {
    runs.forEach(run -> run.pile.clear());
    runs.clear();
  }

  /**
   * Each round sorts the rows up to where the first chunk ends, which no later row comes before.
   */
  private Iterator<Batch> merge(List<Run> some, long watermark) {
    return new AbstractIterator<>() {
      @Override
      protected @Nullable Batch computeNext() {
        List<Run> due = some.stream().filter(run -> run.isDueBy(watermark)).toList();
        if (due.isEmpty()) {
          return endOfData();
        }
        Batch bar =
            Collections.min(
                due.stream().map(Run::chunk).toList(),
                (one, other) -> order.compare(one, one.size() - 1, other, other.size() - 1));
        Batch rows = Batch.concatenate(due.stream().map(run -> run.take(bar, watermark)).toList());
        int[] positions = IntStream.range(0, rows.size()).toArray();
        order.sort(rows, positions);
        return rows.gather(positions);
      }
    };
  }

  private final class Run {
    final Pile pile = new Pile(memory);

    /** The first chunk while it is being merged, and how many of its rows are taken. */
    private @Nullable Batch chunk;

    private int taken;

    /** No row is due before this. */
    private long dueAt = Long.MAX_VALUE;

    void append(Batch rows) {
      long rowsPerChunk = memory.chunkBytes() * rows.size() / Math.max(1, rows.retainedBytes());
      int step = (int) Math.min(rowsPerChunk + 1, rows.size());
      for (int from = 0; from < rows.size(); from += step) {
        dueAt = Math.min(dueAt, rows.longs(0)[from]);
        pile.add(rows.slice(from, Math.min(from + step, rows.size())));
      }
    }

    boolean isDueBy(long watermark) {
      return pile.hasChunks() && dueAt <= watermark;
    }

    Batch chunk() {
      if (chunk == null) {
        chunk = pile.firstChunk();
      }
      return chunk;
    }

    /** The chunk's next rows that are due, and that do not come after the last row of the bar. */
    Batch take(Batch bar, long watermark) {
      Batch rows = chunk();
      long[] times = rows.longs(0);
      int from = taken;
      while (taken < rows.size()
          && times[taken] <= watermark
          && order.compare(rows, taken, bar, bar.size() - 1) <= 0) {
        taken++;
      }
      Batch prefix = rows.slice(from, taken);
      dueAt = times[Math.min(taken, rows.size() - 1)];
      if (taken == rows.size()) {
        pile.removeFirstChunk();
        taken = 0;
        chunk = null;
      } else if (dueAt > watermark) {
        chunk = null;
      }
      return prefix;
    }
  }
}
