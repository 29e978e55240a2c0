package dev.strum.engine.operator.aggregate;

import dev.strum.columns.Batch;
import dev.strum.columns.LongColumn;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Arrays;

/**
 * Finds groups with no hashing in the commonest case: the key is one small number, such as a
 * sensor's, and a whole batch is in one slice. It remembers that slice's groups in an array indexed
 * by key, and asks the table only for the keys that it has not seen.
 */
final class DenseGroups {
  private static final int MAX_KEY = (1 << 17) - 1;

  /** The array may have so many entries for each row of a batch, so that clearing it is cheap. */
  private static final int MAX_ENTRIES_PER_ROW = 64;

  private final GroupTable table;

  /** A group plus one, or 0. */
  private int[] groupOfKey = new int[0];

  /** The window ends of the slice that is remembered. */
  private long[] slice = new long[0];

  DenseGroups(GroupTable table) {
    this.table = table;
  }

  /** As {@link GroupTable#groupsOf}, for rows that have one key and all the same window ends. */
  int[] groupsOf(Batch slices) {
    if (!(slices.column(0) instanceof LongColumn column) || column.nulls() != null) {
      return table.groupsOf(slices);
    }
    long[] keys = column.values();
    long bound = 0;
    for (int row = 0; row < slices.size(); row++) {
      bound |= keys[row];
    }
    if (bound < 0 || bound > Math.min(MAX_KEY, (long) MAX_ENTRIES_PER_ROW * slices.size())) {
      return table.groupsOf(slices);
    }
    prepare(slices, (int) bound);

    int[] groups = new int[slices.size()];
    int signs = 0;
    for (int row = 0; row < groups.length; row++) {
      groups[row] = groupOfKey[(int) keys[row]] - 1;
      signs |= groups[row];
    }
    if (signs < 0) {
      findUnseen(slices, groups);
    }
    return groups;
  }

  private void prepare(Batch slices, int greatestKey) {
    long[] ends = new long[slices.columns().size() - 1];
    Arrays.setAll(ends, end -> slices.longs(1 + end)[0]);
    if (!Arrays.equals(ends, slice)) {
      slice = ends;
      groupOfKey = new int[0];
    }
    groupOfKey = IntArrays.ensureCapacity(groupOfKey, greatestKey + 1);
  }

  private void findUnseen(Batch slices, int[] groups) {
    int[] unseen = new int[groups.length];
    int count = 0;
    for (int row = 0; row < groups.length; row++) {
      unseen[count] = row;
      count += groups[row] >>> 31;
    }
    int[] found = table.groupsOf(slices.filter(unseen, count));
    long[] keys = slices.longs(0);
    for (int i = 0; i < count; i++) {
      groups[unseen[i]] = found[i];
      groupOfKey[(int) keys[unseen[i]]] = found[i] + 1;
    }
  }
}
