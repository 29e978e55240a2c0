package dev.strum.columns.expression;

import dev.strum.columns.Column;
import java.util.Arrays;

/** Some rows of a batch: the first {@code count} positions, which rise strictly. */
@SuppressWarnings("ArrayRecordComponent") // A view of a buffer, never compared.
record Rows(int[] positions, int count) {
  /** 0, 1, 2 and so on. It is replaced when too short, and never written to. */
  private static volatile int[] ascending = new int[0];

  static Rows first(int count) {
    int[] positions = ascending;
    if (positions.length < count) {
      positions = new int[Math.max(count, 2 * positions.length)];
      Arrays.setAll(positions, position -> position);
      ascending = positions;
    }
    return new Rows(positions, count);
  }

  /** These rows of a column that spans the batch. */
  Column of(Column column) {
    return count == column.size() ? column : column.gather(positions, count);
  }

  /** The rows whose mark is {@code wanted}, in a buffer that may be this one's own. */
  Rows where(boolean[] marks, boolean wanted, int[] buffer) {
    int flip = wanted ? 0 : 1;
    int kept = 0;
    for (int i = 0; i < count; i++) {
      int row = positions[i];
      buffer[kept] = row;
      kept += (marks[row] ? 1 : 0) ^ flip;
    }
    return new Rows(buffer, kept);
  }

  /** The rows at these indexes among this one's, in a buffer that may be that of either. */
  Rows at(Rows indexes, int[] buffer) {
    for (int i = 0; i < indexes.count; i++) {
      buffer[i] = positions[indexes.positions[i]];
    }
    return new Rows(buffer, indexes.count);
  }

  void mark(boolean[] marks, boolean value) {
    for (int i = 0; i < count; i++) {
      marks[positions[i]] = value;
    }
  }
}
