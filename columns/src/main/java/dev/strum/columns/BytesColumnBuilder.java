package dev.strum.columns;

import static java.nio.charset.StandardCharsets.UTF_8;

import it.unimi.dsi.fastutil.bytes.ByteArrays;
import java.util.Arrays;

/** Builds a {@link BytesColumn}. */
public final class BytesColumnBuilder extends ColumnBuilder {
  private byte[] data = new byte[0];
  private int[] offsets;

  public BytesColumnBuilder(int capacity) {
    super(capacity);
    offsets = new int[capacity + 1];
  }

  public void append(byte[] source, int from, int to) {
    reserve(1);
    int end = offsets[size];
    reserveData(to - from);
    ShortBytes.copy(source, from, data, end, to - from);
    offsets[++size] = end + to - from;
  }

  /** Appends one value so many times. */
  public void repeat(byte[] value, int times) {
    reserve(times);
    reserveData((long) value.length * times);
    int start = offsets[size];
    int total = value.length * times;
    System.arraycopy(value, 0, data, start, Math.min(value.length, total));
    for (int done = value.length; done < total; done += Math.min(done, total - done)) {
      System.arraycopy(data, start, data, start + done, Math.min(done, total - done));
    }
    for (int i = 1; i <= times; i++) {
      offsets[size + i] = start + i * value.length;
    }
    size += times;
  }

  public void append(String value) {
    byte[] bytes = value.getBytes(UTF_8);
    append(bytes, 0, bytes.length);
  }

  @Override
  public void appendNull() {
    super.appendNull();
    offsets[size] = offsets[size - 1];
  }

  @Override
  public BytesColumn build() {
    return new BytesColumn(data, offsets, size, nulls);
  }

  @Override
  void copyValues(Column source) {
    copy(((BytesColumn) source).contents(), source.size());
  }

  @Override
  void copyValues(Column source, int[] positions, int count) {
    copy(((BytesColumn) source).contentsAt(positions, count), count);
  }

  private void copy(BytesColumn.Contents source, int count) {
    int[] positions = source.positions();
    if (positions == null) {
      copyFirst(source.data(), source.offsets(), count);
    } else {
      copyEach(source.data(), source.offsets(), positions, count);
    }
  }

  private void copyFirst(byte[] source, int[] from, int count) {
    int length = from[count] - from[0];
    reserveData(length, count);
    System.arraycopy(source, from[0], data, offsets[size], length);
    int shift = offsets[size] - from[0];
    for (int i = 1; i <= count; i++) {
      offsets[size + i] = from[i] + shift;
    }
  }

  private void copyEach(byte[] source, int[] from, int[] positions, int count) {
    reserveData(BytesColumn.lengthAt(from, positions, count), count);
    int end = offsets[size];
    for (int i = 0; i < count; i++) {
      int start = from[positions[i]];
      int length = from[positions[i] + 1] - start;
      ShortBytes.copy(source, start, data, end, length);
      end += length;
      offsets[size + i + 1] = end;
    }
  }

  /** The rows that there is room for are likely to be as long as the first. */
  private void reserveData(long length, int rows) {
    reserveData(size == 0 && rows > 0 ? Math.min(length * capacity / rows, 3 * length) : length);
  }

  @Override
  void growValues() {
    offsets = Arrays.copyOf(offsets, capacity + 1);
  }

  private void reserveData(long length) {
    data = ByteArrays.grow(data, Math.toIntExact(offsets[size] + length));
  }
}
