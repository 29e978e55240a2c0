package dev.strum.columns;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Strings and wide decimals, end to end in one array. Both order as unsigned bytes.
 *
 * <p>One that was {@linkplain #pick picked} has only the positions of its rows in another's arrays,
 * until somebody reads it. Text that is only dealt to a task, then to a block, and then stored or
 * dropped, is so copied once at most.
 */
public final class BytesColumn extends Column {
  /** Bounds how many rows a picked one keeps from being freed. */
  private static final int MAX_ROWS_PER_PICKED_ROW = 32;

  /** The arrays of so many rows. The column's own are those at the positions, if there are any. */
  record Contents(byte[] data, int[] offsets, int rows, int @Nullable [] positions) {}

  /** Threads may race to replace it by a copy, which is harmless since its fields are final. */
  private Contents contents;

  /** Row {@code i} is {@code data} from {@code offsets[i]} up to {@code offsets[i + 1]}. */
  public BytesColumn(byte[] data, int[] offsets, int size, boolean @Nullable [] nulls) {
    this(new Contents(data, offsets, size, null), size, nulls);
  }

  private BytesColumn(Contents contents, int size, boolean @Nullable [] nulls) {
    super(size, nulls);
    this.contents = contents;
  }

  public byte[] data() {
    return own().data;
  }

  public int[] offsets() {
    return own().offsets;
  }

  /** The lengths of all its rows, together. Picked rows are not copied to tell. */
  public long dataBytes() {
    Contents known = contents;
    int[] positions = known.positions;
    return positions == null
        ? known.offsets[size()] - known.offsets[0]
        : lengthAt(known.offsets, positions, size());
  }

  static long lengthAt(int[] offsets, int[] positions, int count) {
    long total = 0;
    for (int i = 0; i < count; i++) {
      total += offsets[positions[i] + 1] - offsets[positions[i]];
    }
    return total;
  }

  public String string(int row) {
    int[] offsets = offsets();
    return new String(data(), offsets[row], offsets[row + 1] - offsets[row], UTF_8);
  }

  /** Whether a row has the same bytes as one of another column, whatever their NULL marks. */
  public boolean hasSameBytes(int row, BytesColumn other, int otherRow) {
    Contents one = own();
    Contents that = other.own();
    int from = one.offsets[row];
    int length = one.offsets[row + 1] - from;
    int otherFrom = that.offsets[otherRow];
    return length == that.offsets[otherRow + 1] - otherFrom
        && ShortBytes.equal(one.data, from, that.data, otherFrom, length);
  }

  @Override
  public BytesColumn gather(int[] positions, int count) {
    BytesColumnBuilder gathered = new BytesColumnBuilder(count);
    gathered.append(this, positions, count);
    return gathered.build();
  }

  @Override
  public BytesColumn pick(int[] positions, int count) {
    if ((long) count * MAX_ROWS_PER_PICKED_ROW < contents.rows) {
      return gather(positions, count);
    }
    return new BytesColumn(
        contentsAt(Arrays.copyOf(positions, count), count), count, gatherNulls(positions, count));
  }

  @Override
  boolean isBorrowed() {
    return contents.positions != null;
  }

  Contents contents() {
    return contents;
  }

  /** Where the rows at the first {@code count} positions are. */
  Contents contentsAt(int[] positions, int count) {
    Contents source = contents;
    int[] earlier = source.positions;
    int[] found = earlier == null ? positions : new int[count];
    for (int i = 0; earlier != null && i < count; i++) {
      found[i] = earlier[positions[i]];
    }
    return new Contents(source.data, source.offsets, source.rows, found);
  }

  private Contents own() {
    Contents known = contents;
    return known.positions == null ? known : copy();
  }

  private Contents copy() {
    BytesColumnBuilder builder = new BytesColumnBuilder(size());
    builder.append(this);
    Contents copied = builder.build().contents;
    contents = copied;
    return copied;
  }

  @Override
  public BytesColumn withNulls(boolean @Nullable [] nulls) {
    return new BytesColumn(contents, size(), nulls);
  }

  @Override
  public BytesColumnBuilder newBuilder(int capacity) {
    return new BytesColumnBuilder(capacity);
  }

  @Override
  boolean repeatsFirstValue() {
    byte[] data = data();
    int[] offsets = offsets();
    int from = offsets[0];
    int to = offsets[size()];
    int length = offsets[1] - from;
    if (!Arrays.equals(data, from, to - length, data, from + length, to)) {
      return false;
    }
    int differences = 0;
    for (int row = 0; row < size(); row++) {
      differences |= (offsets[row + 1] - offsets[row]) ^ length;
    }
    return differences == 0;
  }

  @Override
  int compareValues(int row, Column other, int otherRow) {
    Contents one = own();
    Contents that = ((BytesColumn) other).own();
    return Arrays.compareUnsigned(
        one.data,
        one.offsets[row],
        one.offsets[row + 1],
        that.data,
        that.offsets[otherRow],
        that.offsets[otherRow + 1]);
  }

  @Override
  long valueBytes() {
    return data().length + (long) offsets().length * Integer.BYTES;
  }
}
