package dev.strum.engine.state;

import dev.strum.columns.BytesColumn;
import dev.strum.columns.Column;
import dev.strum.columns.DoubleColumn;
import dev.strum.columns.LongColumn;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.List;

/**
 * Hashes keys, alike wherever {@link Column#compare} finds them equal. The hash picks a row's key
 * group, so it must be the same on every machine, and must not change once state is stored.
 */
final class KeyHash {
  private static final long NULL_WORD = 0x5bd1e9955bd1e995L;
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private KeyHash() {}

  static long[] of(List<Column> keys, int size) {
    long[] hashes = new long[size];
    for (Column key : keys) {
      long[] words = words(key, size);
      boolean[] nulls = key.nulls();
      if (nulls == null) {
        for (int row = 0; row < size; row++) {
          hashes[row] = mix(hashes[row], words[row]);
        }
      } else {
        for (int row = 0; row < size; row++) {
          hashes[row] = mix(hashes[row], nulls[row] ? NULL_WORD : words[row]);
        }
      }
    }
    return hashes;
  }

  /** Each value as one word, equal for equal values. */
  private static long[] words(Column column, int size) {
    if (column instanceof LongColumn longs) {
      return longs.values();
    }
    long[] words = new long[size];
    if (column instanceof DoubleColumn doubles) {
      for (int row = 0; row < size; row++) {
        // Adding 0 turns -0 into 0.
        words[row] = Double.doubleToLongBits(doubles.values()[row] + 0.0);
      }
    } else if (column instanceof BytesColumn bytes) {
      int[] offsets = bytes.offsets();
      for (int row = 0; row < size; row++) {
        words[row] = digest(bytes.data(), offsets[row], offsets[row + 1]);
      }
    }
    return words;
  }

  private static long digest(byte[] data, int from, int to) {
    long hash = mix(0, to - from);
    if (to - from < Long.BYTES) {
      long word = 0;
      for (int at = from; at < to; at++) {
        word = word << Byte.SIZE | (data[at] & 0xff);
      }
      return hash ^ word;
    }
    // The last word may overlap the one before it.
    int last = to - Long.BYTES;
    for (int at = from; at < last; at += Long.BYTES) {
      hash = mix(hash, (long) WORDS.get(data, at));
    }
    return hash ^ (long) WORDS.get(data, last);
  }

  private static long mix(long hash, long word) {
    long mixed = (hash ^ word) * 0x9e3779b97f4a7c15L;
    mixed = (mixed ^ mixed >>> 32) * 0xd6e8feb86659fd93L;
    return mixed ^ mixed >>> 32;
  }
}
