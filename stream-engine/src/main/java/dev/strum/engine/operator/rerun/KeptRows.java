package dev.strum.engine.operator.rerun;

import dev.strum.columns.Batch;
import dev.strum.columns.Type;
import dev.strum.engine.operator.Outputs;
import dev.strum.engine.state.Chains;
import dev.strum.engine.state.KeyIndex;
import dev.strum.engine.state.Rows;
import dev.strum.engine.state.Timers;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;

/** A block's rows, by group and in the order they came. */
final class KeptRows {
  private final List<Type> types;
  private final int timeColumn;
  private final long openMicros;
  private final Rows rows;
  private final Chains chains;

  private final BitSet retracted = new BitSet();

  /** A row dies when it is retracted, or its window is final. */
  final Timers timers;

  KeptRows(List<Type> types, int timeColumn, long openMicros, int capacity) {
    this.types = types;
    this.timeColumn = timeColumn;
    this.openMicros = openMicros;
    rows = new Rows(types, capacity);
    chains = new Chains(0, capacity);

    timers = new Timers(capacity);
  }

  void reserve(int groupCount) {
    chains.reserveKeys(groupCount);
  }

  /** Adds each row to the group at the same index. */
  void add(Batch batch, int[] theirGroups) {
    rows.append(batch);
    chains.add(theirGroups);
    timers.add(batch.longs(timeColumn), 0, batch.size(), openMicros);
  }

  /**
   * Takes away a copy of each row, if it has one. That is the oldest, so that what is left does not
   * depend on how the input was cut into batches.
   */
  void retract(Batch batch, int[] theirGroups) {
    KeyIndex unwanted = new KeyIndex(types, batch.size());
    int[] numbers = unwanted.add(batch.columns().subList(0, types.size()), batch.size());
    int[] copies = new int[unwanted.size()];
    Arrays.stream(numbers).forEach(number -> copies[number]++);
    int[] candidates = positionsOf(Arrays.stream(theirGroups).distinct().toArray());
    int[] found = unwanted.find(rows.view().gather(candidates).columns(), candidates.length);
    for (int i = 0; i < candidates.length; i++) {
      if (found[i] != KeyIndex.ABSENT && copies[found[i]]-- > 0) {
        retracted.set(candidates[i]);
        timers.reset(candidates[i], Timers.NEVER);
      }
    }
  }

  /** The rows of some groups, a batch at a time. */
  Iterator<Batch> of(int[] someGroups) {
    return Outputs.inChunks(positionsOf(someGroups), rows.view()::gather);
  }

  Batch export() {
    return rows.view().gather(timers.pending().rows());
  }

  long bytes() {
    return rows.bytes() + chains.bytes() + timers.bytes();
  }

  private int[] positionsOf(int[] someGroups) {
    IntArrayList positions = new IntArrayList();
    for (int group : someGroups) {
      for (int row = chains.first(group); row >= 0; row = chains.next(row)) {
        if (!retracted.get(row)) {
          positions.add(row);
        }
      }
    }
    return IntArrays.reverse(positions.toIntArray());
  }
}
