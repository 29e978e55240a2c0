package dev.strum.columns;

import java.util.Arrays;

/** Builds a {@link DoubleColumn}. */
public final class DoubleColumnBuilder extends ColumnBuilder {
  private double[] values;

  public DoubleColumnBuilder(int capacity) {
    super(capacity);
    values = new double[capacity];
  }

  public void append(double value) {
    reserve(1);
    values[size++] = value;
  }

  @Override
  public DoubleColumn build() {
    return new DoubleColumn(values, size, nulls);
  }

  @Override
  void copyValues(Column source) {
    System.arraycopy(((DoubleColumn) source).values(), 0, values, size, source.size());
  }

  @Override
  void copyValues(Column source, int[] positions, int count) {
    double[] from = ((DoubleColumn) source).values();
    for (int i = 0; i < count; i++) {
      values[size + i] = from[positions[i]];
    }
  }

  @Override
  void growValues() {
    values = Arrays.copyOf(values, capacity);
  }
}
