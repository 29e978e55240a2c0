package dev.strum.columns.codec;

import java.nio.ByteBuffer;

/** A column's values, measured and ready to be written, so that no buffer is larger than needed. */
interface Packed {
  byte LONGS = 0;
  byte DOUBLES = 1;
  byte BYTES = 2;
  byte DICTIONARY = 3;

  /**
   * Values that need converting go through an array of this length, which stays in the nearest
   * cache. One as long as the column would cost more to allocate than all the rest of the work.
   */
  int STRIDE_ROWS = 256;

  /** The code that tells a reader which kind of values follow. */
  byte layout();

  long bytes();

  void writeTo(ByteBuffer out);

  /** Refuses bytes that are not as {@link #writeTo} leaves them. */
  static void require(boolean sound, String fault) {
    if (!sound) {
      throw damaged(fault);
    }
  }

  static IllegalArgumentException damaged(String fault) {
    return new IllegalArgumentException("damaged batch: " + fault);
  }
}
