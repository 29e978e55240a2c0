package dev.strum.columns.codec;

import dev.strum.columns.BytesColumn;
import dev.strum.columns.LongColumn;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.zip.CRC32C;

/**
 * Long strings that repeat, as the names of devices do: {@code count:i32}, so many entries as
 * {@link PackedBytes}, and each row's entry as {@link PackedLongs}.
 */
record Dictionary(PackedBytes entries, PackedLongs codes) implements Packed {
  /**
   * A string gets another entry after so many uses. That bounds how much decoding can grow any
   * bytes, which pages and messages are sized by.
   */
  static final int MAX_USES = 16;

  /** Shorter strings cost less to copy than to look up. */
  private static final int LEAST_MEAN_BYTES = 24;

  private static final int LEAST_ROWS = 64;

  /** Strings that were made to collide must not take quadratic time. They only pack less well. */
  private static final int MAX_PROBES = 8;

  /** Present if that is worth the trouble, and halves the column. */
  static Optional<Packed> of(BytesColumn column) {
    int rows = column.size();
    long dataBytes = column.dataBytes();
    if (rows < LEAST_ROWS || dataBytes / rows < LEAST_MEAN_BYTES) {
      return Optional.empty();
    }
    byte[] data = column.data();
    int[] offsets = column.offsets();
    CRC32C hash = new CRC32C();
    // Each slot has an entry's number plus one.
    int[] slots = new int[Integer.highestOneBit(rows) << 1];
    int[] firstRows = new int[rows];
    byte[] uses = new byte[rows];
    long[] codes = new long[rows];
    int count = 0;
    int entryBytes = 0;
    for (int row = 0; row < rows; row++) {
      int length = offsets[row + 1] - offsets[row];
      hash.reset();
      hash.update(data, offsets[row], length);
      int slot = find(column, row, (int) hash.getValue(), slots, firstRows);
      int entry = slots[slot] - 1;
      if (entry < 0 || uses[entry] == MAX_USES) {
        entryBytes += length;
        if (entryBytes > dataBytes / 2) {
          return Optional.empty();
        }
        entry = count++;
        firstRows[entry] = row;
        slots[slot] = count;
      }
      uses[entry]++;
      codes[row] = entry;
    }
    return Optional.of(
        new Dictionary(
            PackedBytes.of(column.gather(firstRows, count)), PackedLongs.of(LongColumn.of(codes))));
  }

  /** Copies no row's text, until somebody reads it. */
  static BytesColumn read(ByteBuffer in, int rows) {
    int count = in.getInt();
    Packed.require(count >= 0 && count <= rows, "too many entries");
    BytesColumn entries = PackedBytes.read(in, count);
    long[] codes = PackedLongs.read(in, rows);
    int[] positions = new int[rows];
    for (int row = 0; row < rows; row++) {
      Packed.require(codes[row] >= 0 && codes[row] < count, "no such entry");
      positions[row] = (int) codes[row];
    }
    BytesColumn column = entries.pick(positions, rows);
    Packed.require(column.dataBytes() <= MAX_USES * entries.dataBytes(), "too few entries");
    return column;
  }

  @Override
  public byte layout() {
    return DICTIONARY;
  }

  @Override
  public long bytes() {
    return Integer.BYTES + entries.bytes() + codes.bytes();
  }

  @Override
  public void writeTo(ByteBuffer out) {
    entries.writeTo(out.putInt(entries.column().size()));
    codes.writeTo(out);
  }

  /** The slot that has a row's string, or else one that is free for it. */
  private static int find(BytesColumn column, int row, int hash, int[] slots, int[] firstRows) {
    int mask = slots.length - 1;
    int slot = hash & mask;
    for (int probes = 1; slots[slot] != 0; probes++, slot = (slot + 1) & mask) {
      if (column.hasSameBytes(row, column, firstRows[slots[slot] - 1])) {
        break;
      }
      if (probes == MAX_PROBES) {
        slots[slot] = 0;
        break;
      }
    }
    return slot;
  }
}
