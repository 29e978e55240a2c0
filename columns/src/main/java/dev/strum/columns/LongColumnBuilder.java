package dev.strum.columns;

import java.util.Arrays;

/** Builds a {@link LongColumn}. */
public final class LongColumnBuilder extends ColumnBuilder {
  private long[] values;

  public LongColumnBuilder(int capacity) {
    super(capacity);
    values = new long[capacity];
  }

  public void append(long value) {
    reserve(1);
    values[size++] = value;
  }

  @Override
  public LongColumn build() {
    return new LongColumn(values, size, nulls);
  }

  @Override
  void copyValues(Column source) {
    System.arraycopy(((LongColumn) source).values(), 0, values, size, source.size());
  }

  @Override
  void copyValues(Column source, int[] positions, int count) {
    long[] from = ((LongColumn) source).values();
    for (int i = 0; i < count; i++) {
      values[size + i] = from[positions[i]];
    }
  }

  @Override
  void growValues() {
    values = Arrays.copyOf(values, capacity);
  }
}
