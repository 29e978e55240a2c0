package dev.strum.columns;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * The unscaled value of a DECIMAL of more than 18 digits, in a {@link BytesColumn}: 128 bits,
 * big-endian, with the sign bit flipped. Byte order is then numeric order, so such decimals
 * compare, hash and travel just as strings do.
 */
public final class WideDecimals {
  public static final int BYTES = 16;

  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

  private WideDecimals() {}

  /** The upper 64 bits of a value that is not NULL. */
  public static long highWord(BytesColumn column, int row) {
    return (long) WORDS.get(column.data(), column.offsets()[row]) ^ Long.MIN_VALUE;
  }

  /** The lower 64 bits of a value that is not NULL. */
  public static long lowWord(BytesColumn column, int row) {
    return (long) WORDS.get(column.data(), column.offsets()[row] + Long.BYTES);
  }

  /** A column of the same unscaled values. */
  public static BytesColumn widen(LongColumn unscaled) {
    long[] values = unscaled.values();
    byte[] data = new byte[unscaled.size() * BYTES];
    int[] offsets = new int[unscaled.size() + 1];
    for (int row = 0; row < unscaled.size(); row++) {
      WORDS.set(data, row * BYTES, (values[row] >> 63) ^ Long.MIN_VALUE);
      WORDS.set(data, row * BYTES + Long.BYTES, values[row]);
      offsets[row + 1] = (row + 1) * BYTES;
    }
    return new BytesColumn(data, offsets, unscaled.size(), unscaled.nulls());
  }

  public static BigInteger get(BytesColumn column, int row) {
    byte[] bytes = new byte[BYTES];
    System.arraycopy(column.data(), column.offsets()[row], bytes, 0, BYTES);
    bytes[0] ^= Byte.MIN_VALUE;
    return new BigInteger(bytes);
  }

  /** Appends a value of at most 38 digits. */
  public static void append(BytesColumnBuilder builder, BigInteger unscaled) {
    long high = unscaled.shiftRight(Long.SIZE).longValueExact() ^ Long.MIN_VALUE;
    byte[] bytes = ByteBuffer.allocate(BYTES).putLong(high).putLong(unscaled.longValue()).array();
    builder.append(bytes, 0, BYTES);
  }
}
