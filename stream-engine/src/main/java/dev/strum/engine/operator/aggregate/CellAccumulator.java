package dev.strum.engine.operator.aggregate;

import dev.strum.columns.Column;
import dev.strum.columns.LongColumn;
import dev.strum.engine.state.Cells;
import java.util.List;
import java.util.stream.IntStream;

/** An accumulator in a few of a table's cells. Words that are all 0 must mean no rows. */
abstract class CellAccumulator implements Accumulator {
  final Cells cells;

  /** The first of this accumulator's words in each row. */
  final int offset;

  private final int wordCount;

  CellAccumulator(Cells cells, int offset, int wordCount) {
    this.cells = cells;
    this.offset = offset;
    this.wordCount = wordCount;
  }

  @Override
  public final List<Column> export(int[] groups) {
    return IntStream.range(offset, offset + wordCount)
        .<Column>mapToObj(word -> cells.column(word, groups))
        .toList();
  }

  static long[] word(List<Column> partials, int index) {
    return ((LongColumn) partials.get(index)).values();
  }
}
