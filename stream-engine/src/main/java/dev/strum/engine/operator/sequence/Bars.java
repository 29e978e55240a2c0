package dev.strum.engine.operator.sequence;

import dev.strum.columns.Batch;
import dev.strum.columns.Type;
import dev.strum.engine.operator.order.RowOrder;
import dev.strum.engine.state.KeyIndex;
import java.util.List;

/**
 * For keys that have as many rows as are needed, the last of those. Nearly every new row of a top
 * falls behind its key's, and to find that out costs much less than to sort it.
 */
final class Bars {
  private final int keyCount;
  private final KeyIndex index;
  private final Batch bars;

  /** Takes one row for each key. */
  Bars(List<Type> keyTypes, Batch bars) {
    this.bars = bars;
    keyCount = keyTypes.size();
    index = new KeyIndex(keyTypes, bars.size());
    index.add(bars.columns().subList(0, keyCount), bars.size());
  }

  /** The rows that do not come after their key's bar. */
  Batch contenders(Batch rows, RowOrder order) {
    int[] keys = index.find(rows.columns().subList(0, keyCount), rows.size());
    int[] kept = new int[rows.size()];
    int count = 0;
    for (int row = 0; row < rows.size(); row++) {
      if (keys[row] == KeyIndex.ABSENT || order.compare(rows, row, bars, keys[row]) <= 0) {
        kept[count++] = row;
      }
    }
    return rows.filter(kept, count);
  }

  long bytes() {
    return index.bytes() + bars.retainedBytes();
  }
}
