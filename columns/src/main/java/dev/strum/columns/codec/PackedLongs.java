package dev.strum.columns.codec;

import dev.strum.columns.LongColumn;
import java.nio.ByteBuffer;

/**
 * Longs as distances from the least of them, in as few bytes as the greatest distance needs: {@code
 * width:u8 least:i64 distance*}. The identifiers and times of one batch mostly fit two bytes.
 */
final class PackedLongs {
  private PackedLongs() {}

  static void write(LongColumn column, ByteBuffer out) {
    long[] values = column.values();
    boolean[] nulls = column.nulls();
    int rows = column.size();
    long least = Long.MAX_VALUE;
    long greatest = Long.MIN_VALUE;
    for (int row = 0; row < rows; row++) {
      if (nulls == null || !nulls[row]) {
        least = Math.min(least, values[row]);
        greatest = Math.max(greatest, values[row]);
      }
    }
    int width = widthBytes(greatest - least);
    int start = out.put((byte) width).putLong(least).position();
    switch (width) {
      case Byte.BYTES -> {
        for (int row = 0; row < rows; row++) {
          out.put(start + row, (byte) (values[row] - least));
        }
      }
      case Short.BYTES -> {
        for (int row = 0; row < rows; row++) {
          out.putShort(start + row * Short.BYTES, (short) (values[row] - least));
        }
      }
      case Integer.BYTES -> {
        for (int row = 0; row < rows; row++) {
          out.putInt(start + row * Integer.BYTES, (int) (values[row] - least));
        }
      }
      default -> out.asLongBuffer().put(values, 0, rows);
    }
    out.position(start + rows * width);
  }

  static long[] read(ByteBuffer in, int rows) {
    int width = in.get();
    long least = in.getLong();
    int start = in.position();
    if ((long) rows * width > in.remaining()) {
      throw new IllegalArgumentException("damaged batch: it is cut short");
    }
    long[] values = new long[rows];
    switch (width) {
      case Byte.BYTES -> {
        for (int row = 0; row < rows; row++) {
          values[row] = least + Byte.toUnsignedLong(in.get(start + row));
        }
      }
      case Short.BYTES -> {
        for (int row = 0; row < rows; row++) {
          values[row] = least + Short.toUnsignedLong(in.getShort(start + row * Short.BYTES));
        }
      }
      case Integer.BYTES -> {
        for (int row = 0; row < rows; row++) {
          values[row] = least + Integer.toUnsignedLong(in.getInt(start + row * Integer.BYTES));
        }
      }
      case Long.BYTES -> in.asLongBuffer().get(values);
      default -> throw new IllegalArgumentException("damaged batch: width " + width);
    }
    in.position(start + rows * width);
    return values;
  }

  /** At a width of eight bytes the values are stored as they are, in one bulk copy. */
  private static int widthBytes(long unsignedRange) {
    if (unsignedRange >>> Integer.SIZE != 0) {
      return Long.BYTES;
    }
    if (unsignedRange >>> Short.SIZE != 0) {
      return Integer.BYTES;
    }
    return unsignedRange >>> Byte.SIZE != 0 ? Short.BYTES : Byte.BYTES;
  }
}
