package dev.strum.columns;

import java.math.BigInteger;
import java.nio.ByteBuffer;

/**
 * The unscaled value of a DECIMAL of more than 18 digits, in a {@link BytesColumn}: 128 bits,
 * big-endian, with the sign bit flipped. Byte order is then numeric order, so such decimals
 * compare, hash and travel just as strings do.
 */
public final class WideDecimals {
  private static final int BYTES = 16;

  private WideDecimals() {}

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
