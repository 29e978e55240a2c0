package dev.strum.engine.stream.steward;

import dev.strum.columns.Batch;
import dev.strum.columns.Type;
import dev.strum.engine.plan.Table;
import dev.strum.engine.state.KeyIndex;
import dev.strum.engine.stream.format.Projection;
import dev.strum.engine.stream.format.Run;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.List;

/**
 * The values that identify a partition's recent rows, whole, so that no row is ever taken for
 * another. They are kept in two generations, and the older is dropped when the newer is full.
 */
final class Duplicates {
  static final int GENERATION_ROWS = 500_000;

  /** Bounds the memory of a generation, and the records that a new steward reads to rebuild it. */
  private static final long GENERATION_BYTES = 32 << 20;

  private final List<Type> types;
  private final Projection identity;
  private KeyIndex older;
  private KeyIndex newer;
  private long olderFrom;
  private long newerFrom;
  private long newerRecordBytes;

  Duplicates(Table stream, List<Integer> columns, long from) {
    types = columns.stream().map(column -> stream.schema().field(column).type()).toList();
    identity = new Projection(stream, columns);
    older = new KeyIndex(types, 1);
    newer = new KeyIndex(types, 1);
    olderFrom = from;
    newerFrom = from;
  }

  /** The offset of the first record that is remembered. */
  long from() {
    return olderFrom;
  }

  /** Remembers some rows, and gives the positions of those that were new. */
  int[] admit(Run run) {
    Batch keys = identity.of(run);
    int[] before = older.find(keys.columns(), keys.size());
    IntArrayList unseen = new IntArrayList(keys.size());
    for (int row = 0; row < keys.size(); row++) {
      if (before[row] == KeyIndex.ABSENT) {
        unseen.add(row);
      }
    }
    int known = newer.size();
    int[] numbers =
        newer.add(keys.filter(unseen.elements(), unseen.size()).columns(), unseen.size());
    boolean[] taken = new boolean[newer.size() - known];
    IntArrayList fresh = new IntArrayList(taken.length);
    for (int i = 0; i < unseen.size(); i++) {
      if (numbers[i] >= known && !taken[numbers[i] - known]) {
        taken[numbers[i] - known] = true;
        fresh.add(unseen.getInt(i));
      }
    }
    return fresh.toIntArray();
  }

  /** Follows the admission of a record's rows. */
  void stored(long offset, int recordBytes) {
    newerRecordBytes += recordBytes;
    if (newer.size() >= GENERATION_ROWS
        || Math.max(newer.bytes(), newerRecordBytes) >= GENERATION_BYTES) {
      older = newer;
      olderFrom = newerFrom;
      newer = new KeyIndex(types, 1);
      newerFrom = offset + 1;
      newerRecordBytes = 0;
    }
  }
}
