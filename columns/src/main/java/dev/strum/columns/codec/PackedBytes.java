package dev.strum.columns.codec;

import dev.strum.columns.BytesColumn;
import java.nio.ByteBuffer;

/** Strings as their lengths, on a {@link Scale}, and then their bytes from end to end. */
record PackedBytes(BytesColumn column, Scale scale) implements Packed {
  static PackedBytes of(BytesColumn column) {
    int[] offsets = column.offsets();
    int rows = column.size();
    int least = Integer.MAX_VALUE;
    int greatest = 0;
    for (int row = 0; row < rows; row++) {
      least = Math.min(least, offsets[row + 1] - offsets[row]);
      greatest = Math.max(greatest, offsets[row + 1] - offsets[row]);
    }
    return new PackedBytes(column, Scale.spanning(Math.min(least, greatest), greatest));
  }

  static BytesColumn read(ByteBuffer in, int rows) {
    Scale scale = Scale.read(in, rows);
    int[] offsets = new int[rows + 1];
    long[] lengths = new long[Math.min(rows, STRIDE_ROWS)];
    long end = 0;
    long allBits = 0;
    for (int first = 0; first < rows; first += STRIDE_ROWS) {
      int count = Math.min(STRIDE_ROWS, rows - first);
      scale.read(in, lengths, count);
      for (int i = 0; i < count; i++) {
        allBits |= lengths[i];
        end += lengths[i];
        offsets[first + i + 1] = (int) end;
      }
    }
    Packed.require(allBits >>> (Integer.SIZE - 1) == 0 && end <= in.remaining(), "it is cut short");
    byte[] data = new byte[(int) end];
    in.get(data);
    return new BytesColumn(data, offsets, rows, null);
  }

  @Override
  public byte layout() {
    return BYTES;
  }

  @Override
  public long bytes() {
    return scale.bytes(column.size()) + column.dataBytes();
  }

  @Override
  public void writeTo(ByteBuffer out) {
    int[] offsets = column.offsets();
    int rows = column.size();
    scale.writeTo(out);
    long[] lengths = new long[Math.min(rows, STRIDE_ROWS)];
    for (int first = 0; first < rows; first += STRIDE_ROWS) {
      int count = Math.min(STRIDE_ROWS, rows - first);
      for (int i = 0; i < count; i++) {
        lengths[i] = (long) offsets[first + i + 1] - offsets[first + i];
      }
      scale.write(lengths, count, out);
    }
    out.put(column.data(), offsets[0], offsets[rows] - offsets[0]);
  }
}
