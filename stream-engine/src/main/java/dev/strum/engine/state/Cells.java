package dev.strum.engine.state;

import dev.strum.columns.LongColumn;
import it.unimi.dsi.fastutil.longs.LongArrays;

/**
 * A fixed number of changeable words for each row, all 0 at first. A row's words lie side by side,
 * so updating them all costs one cache miss.
 */
public final class Cells {
  private final int width;
  private long[] words;

  public Cells(int width, int capacity) {
    this.width = width;
    words = new long[Math.multiplyExact(width, capacity)];
  }

  public void reserve(int rows) {
    words = LongArrays.grow(words, Math.multiplyExact(width, rows));
  }

  public int width() {
    return width;
  }

  /** Word {@code i} of a row is at {@code row * width() + i}. Valid until {@link #reserve}. */
  public long[] words() {
    return words;
  }

  /** A copy of one word of each of these rows. */
  public LongColumn column(int word, int[] rows) {
    long[] values = new long[rows.length];
    for (int i = 0; i < rows.length; i++) {
      values[i] = words[rows[i] * width + word];
    }
    return LongColumn.of(values);
  }

  public long bytes() {
    return (long) words.length * Long.BYTES;
  }
}
