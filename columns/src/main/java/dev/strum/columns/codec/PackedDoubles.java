package dev.strum.columns.codec;

import dev.strum.columns.DoubleColumn;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Doubles as {@code digits:i8} and then either numbers on a {@link Scale} that count units of that
 * decimal place, or, where {@code digits} is -1, their raw bits. Sensors report few digits, so a
 * reading mostly takes two bytes. The short form is used only if it restores every bit of every
 * value.
 */
record PackedDoubles(DoubleColumn column, int digits, @Nullable Scale scale) implements Packed {
  private static final byte RAW = -1;
  private static final double[] POWERS_OF_TEN = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6};

  /**
   * A sum with this has no bits for a fraction, and has the nearest whole number in its lowest
   * ones. That is quicker than rounding and casting.
   */
  private static final double ROUNDER = 0x1.8p52;

  private static final long ROUNDER_BITS = Double.doubleToRawLongBits(ROUNDER);

  static PackedDoubles of(DoubleColumn column) {
    for (int digits = 0; digits < POWERS_OF_TEN.length; digits++) {
      Scale scale = scaleOf(column, POWERS_OF_TEN[digits]);
      if (scale != null) {
        return new PackedDoubles(column, digits, scale);
      }
    }
    return new PackedDoubles(column, RAW, null);
  }

  static double[] read(ByteBuffer in, int rows) {
    int digits = in.get();
    double[] values = new double[rows];
    if (digits == RAW) {
      in.asDoubleBuffer().get(values);
      in.position(in.position() + rows * Double.BYTES);
      return values;
    }
    if (digits < 0 || digits >= POWERS_OF_TEN.length) {
      throw Packed.damaged(digits + " digits");
    }
    Scale scale = Scale.read(in, rows);
    long[] units = new long[Math.min(rows, STRIDE_ROWS)];
    for (int first = 0; first < rows; first += STRIDE_ROWS) {
      int count = Math.min(STRIDE_ROWS, rows - first);
      scale.read(in, units, count);
      for (int i = 0; i < count; i++) {
        values[first + i] = Double.longBitsToDouble(ROUNDER_BITS + units[i]);
      }
    }
    double power = POWERS_OF_TEN[digits];
    for (int row = 0; row < rows; row++) {
      values[row] = (values[row] - ROUNDER) / power;
    }
    return values;
  }

  @Override
  public byte layout() {
    return DOUBLES;
  }

  @Override
  public long bytes() {
    return 1 + (scale == null ? (long) column.size() * Double.BYTES : scale.bytes(column.size()));
  }

  @Override
  public void writeTo(ByteBuffer out) {
    double[] values = column.values();
    int rows = column.size();
    out.put((byte) digits);
    if (scale == null) {
      out.asDoubleBuffer().put(values, 0, rows);
      out.position(out.position() + rows * Double.BYTES);
      return;
    }
    scale.writeTo(out);
    double power = POWERS_OF_TEN[digits];
    long[] units = new long[Math.min(rows, STRIDE_ROWS)];
    for (int first = 0; first < rows; first += STRIDE_ROWS) {
      int count = Math.min(STRIDE_ROWS, rows - first);
      for (int i = 0; i < count; i++) {
        units[i] = unitsIn(values[first + i] * power + ROUNDER);
      }
      scale.write(units, count, out);
    }
  }

  /** Absent unless each value is a whole number of units. */
  private static @Nullable Scale scaleOf(DoubleColumn column, double power) {
    double[] values = column.values();
    boolean[] nulls = column.nulls();
    int rows = column.size();
    long least = Long.MAX_VALUE;
    long greatest = Long.MIN_VALUE;
    for (int row = 0; row < rows; row++) {
      if (nulls == null || !nulls[row]) {
        double rounded = values[row] * power + ROUNDER;
        double restored = (rounded - ROUNDER) / power;
        // What arithmetic makes of a NaN's bits depends on the processor.
        if (Double.isNaN(restored)
            || Double.doubleToRawLongBits(restored) != Double.doubleToRawLongBits(values[row])) {
          return null;
        }
        least = Math.min(least, unitsIn(rounded));
        greatest = Math.max(greatest, unitsIn(rounded));
      }
    }
    return Scale.spanning(least, greatest);
  }

  private static long unitsIn(double rounded) {
    return Double.doubleToRawLongBits(rounded) - ROUNDER_BITS;
  }
}
