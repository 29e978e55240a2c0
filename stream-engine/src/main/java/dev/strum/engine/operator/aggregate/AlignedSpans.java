package dev.strum.engine.operator.aggregate;

import dev.strum.columns.Batch;
import dev.strum.columns.LongColumnBuilder;
import dev.strum.engine.plan.Window;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.List;

/**
 * Keeps the cost of a HOP logarithmic in how many of its windows overlap.
 *
 * <p>A day's window that slides by the minute has 1,440 slices, and would merge them all to close.
 * So each partial's span of windows is cut into runs whose length is a power of two and that start
 * at a multiple of it, as in a segment tree. Many partials share each run, and a window lies in
 * only one run of each length.
 */
final class AlignedSpans {
  /** Below this, the runs of a partial cost more merges than they save. */
  private static final int LEAST_OVERLAP = 32;

  private AlignedSpans() {}

  static boolean payOffFor(Window window) {
    return window.sizeMicros() / window.slideMicros() >= LEAST_OVERLAP;
  }

  /** Each partial once for each run of its span. */
  static Batch cut(Batch partials, int keyCount, long slideMicros) {
    IntArrayList rows = new IntArrayList();
    LongColumnBuilder firstEnds = new LongColumnBuilder(partials.size());
    LongColumnBuilder lastEnds = new LongColumnBuilder(partials.size());
    for (int row = 0; row < partials.size(); row++) {
      long end = partials.longs(keyCount)[row];
      long number = Math.floorDiv(end, slideMicros);
      long remaining = (partials.longs(keyCount + 1)[row] - end) / slideMicros + 1;
      while (remaining > 0) {
        long length = Long.lowestOneBit(number | Long.highestOneBit(remaining));
        rows.add(row);
        firstEnds.append(end);
        lastEnds.append(end + (length - 1) * slideMicros);
        end += length * slideMicros;
        number += length;
        remaining -= length;
      }
    }
    int[] positions = rows.toIntArray();
    return partials
        .selectRange(0, keyCount)
        .gather(positions)
        .append(List.of(firstEnds.build(), lastEnds.build()))
        .append(
            partials
                .selectRange(keyCount + 2, partials.columns().size())
                .gather(positions)
                .columns());
  }
}
