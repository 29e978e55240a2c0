package dev.strum.columns.codec;

import dev.strum.columns.LongColumn;
import java.nio.ByteBuffer;

/** Longs on a {@link Scale}. The identifiers and times of one batch mostly fit two bytes. */
record PackedLongs(LongColumn column, Scale scale) implements Packed {
  static PackedLongs of(LongColumn column) {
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
    Scale fine = Scale.spanning(least, greatest);
    Scale coarse = Scale.spanningThousands(least, greatest);
    boolean isCoarse =
        greatest - least > 0 && coarse.width() < fine.width() && areThousandsFrom(least, column);
    return new PackedLongs(column, isCoarse ? coarse : fine);
  }

  static long[] read(ByteBuffer in, int rows) {
    Scale scale = Scale.read(in, rows);
    long[] values = new long[rows];
    scale.read(in, values, rows);
    return values;
  }

  @Override
  public byte layout() {
    return LONGS;
  }

  @Override
  public long bytes() {
    return scale.bytes(column.size());
  }

  @Override
  public void writeTo(ByteBuffer out) {
    scale.writeTo(out);
    scale.write(column.values(), column.size(), out);
  }

  private static boolean areThousandsFrom(long least, LongColumn column) {
    long[] values = column.values();
    for (int row = 0; row < column.size(); row++) {
      if ((values[row] - least) % Scale.THOUSAND != 0 && !column.isNull(row)) {
        return false;
      }
    }
    return true;
  }
}
