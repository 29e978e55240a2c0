package dev.strum.columns;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A column that grows at its end, on one thread. Rows never change once added, so {@link #build}
 * copies nothing, and what it returns stays valid while the builder grows on.
 */
public abstract sealed class ColumnBuilder
    permits LongColumnBuilder, DoubleColumnBuilder, BytesColumnBuilder {
  int size;
  int capacity;

  /** Absent until the first NULL; from then on as long as {@link #capacity}. */
  boolean @Nullable [] nulls;

  ColumnBuilder(int capacity) {
    this.capacity = capacity;
  }

  public static ColumnBuilder of(Type type, int capacity) {
    return switch (type.layout()) {
      case LONG -> new LongColumnBuilder(capacity);
      case DOUBLE -> new DoubleColumnBuilder(capacity);
      case BYTES -> new BytesColumnBuilder(capacity);
    };
  }

  public final int size() {
    return size;
  }

  public void appendNull() {
    reserve(1);
    nullMarks()[size++] = true;
  }

  /** Appends every row of a column of the same layout. */
  public final void append(Column source) {
    int count = source.size();
    reserve(count);
    copyValues(source);
    boolean[] sourceNulls = source.nulls();
    if (sourceNulls != null) {
      System.arraycopy(sourceNulls, 0, nullMarks(), size, count);
    }
    size += count;
  }

  /** Appends the rows at the first {@code count} positions of a column of the same layout. */
  public final void append(Column source, int[] positions, int count) {
    reserve(count);
    copyValues(source, positions, count);
    boolean[] sourceNulls = source.gatherNulls(positions, count);
    if (sourceNulls != null) {
      System.arraycopy(sourceNulls, 0, nullMarks(), size, count);
    }
    size += count;
  }

  /** The rows so far. */
  public abstract Column build();

  abstract void copyValues(Column source);

  abstract void copyValues(Column source, int[] positions, int count);

  abstract void growValues();

  final void reserve(int rows) {
    if (size + rows > capacity) {
      capacity = Math.max(size + rows, 2 * capacity);
      growValues();
      if (nulls != null) {
        nulls = Arrays.copyOf(nulls, capacity);
      }
    }
  }

  private boolean[] nullMarks() {
    if (nulls == null) {
      nulls = new boolean[capacity];
    }
    return nulls;
  }
}
