package dev.strum.columns.codec;

import dev.strum.columns.DoubleColumn;
import dev.strum.columns.LongColumn;
import java.nio.ByteBuffer;

/**
 * Doubles as {@code digits:i8} and then either {@link PackedLongs} that count units of that decimal
 * place, or, where {@code digits} is -1, their raw bits. Sensors report few digits, so a reading
 * mostly takes two bytes. The short form is used only if it restores every bit of every value.
 */
final class PackedDoubles {
  private static final byte RAW = -1;
  private static final double[] POWERS_OF_TEN = {1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6};

  private PackedDoubles() {}

  static void write(DoubleColumn column, ByteBuffer out) {
    long[] units = new long[column.size()];
    for (int digits = 0; digits < POWERS_OF_TEN.length; digits++) {
      if (scalesExactly(column, POWERS_OF_TEN[digits], units)) {
        out.put((byte) digits);
        PackedLongs.write(new LongColumn(units, units.length, column.nulls()), out);
        return;
      }
    }
    out.put(RAW).asDoubleBuffer().put(column.values(), 0, column.size());
    out.position(out.position() + column.size() * Double.BYTES);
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
      throw new IllegalArgumentException("damaged batch: " + digits + " digits");
    }
    long[] units = PackedLongs.read(in, rows);
    double scale = POWERS_OF_TEN[digits];
    for (int row = 0; row < rows; row++) {
      values[row] = (double) units[row] / scale;
    }
    return values;
  }

  private static boolean scalesExactly(DoubleColumn column, double scale, long[] units) {
    double[] values = column.values();
    for (int row = 0; row < units.length; row++) {
      units[row] = (long) Math.rint(values[row] * scale);
      long restored = Double.doubleToRawLongBits((double) units[row] / scale);
      if (restored != Double.doubleToRawLongBits(values[row]) && !column.isNull(row)) {
        return false;
      }
    }
    return true;
  }
}
