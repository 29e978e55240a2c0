package dev.strum.engine.operator.aggregate;

import dev.strum.columns.Column;
import dev.strum.engine.state.Cells;
import java.util.List;

/** How many values each group has. */
final class Count extends CellAccumulator {
  static final int WORDS = 1;

  Count(Cells cells, int offset) {
    super(cells, offset, WORDS);
  }

  @Override
  public void add(int[] groups, Column values) {
    long[] words = cells.words();
    int width = cells.width();
    for (int group : groups) {
      words[group * width + offset]++;
    }
  }

  @Override
  public void merge(int[] groups, List<Column> partials) {
    long[] words = cells.words();
    int width = cells.width();
    long[] counts = word(partials, 0);
    for (int i = 0; i < groups.length; i++) {
      words[groups[i] * width + offset] += counts[i];
    }
  }
}
