package dev.strum.engine.connector.replay;

import java.util.Arrays;

/**
 * A stable sort of times, least significant digit first, over just the bits in which they differ.
 */
final class RadixSort {
  /** Two keys and two positions. */
  static final int SCRATCH_BYTES_PER_ROW = 2 * Long.BYTES + 2 * Integer.BYTES;

  /** The counts of one digit stay in the first-level cache. */
  private static final int DIGIT_BITS = 11;

  private static final int DIGIT_MASK = (1 << DIGIT_BITS) - 1;

  private RadixSort() {}

  /** The positions of the first {@code count} times, in order of time and then of position. */
  static int[] order(long[] times, int count) {
    long least = Arrays.stream(times, 0, count).min().orElse(0);
    long[] keys = new long[count];
    int[] positions = new int[count];
    long usedBits = 0;
    for (int i = 0; i < count; i++) {
      keys[i] = times[i] - least;
      positions[i] = i;
      usedBits |= keys[i];
    }
    long[] spareKeys = new long[count];
    int[] sparePositions = new int[count];
    int endBit = Long.SIZE - Long.numberOfLeadingZeros(usedBits);
    for (int shift = Long.numberOfTrailingZeros(usedBits); shift < endBit; shift += DIGIT_BITS) {
      int[] next = firstPlaces(keys, shift);
      for (int i = 0; i < count; i++) {
        int place = next[digit(keys[i], shift)]++;
        spareKeys[place] = keys[i];
        sparePositions[place] = positions[i];
      }
      long[] sortedKeys = spareKeys;
      spareKeys = keys;
      keys = sortedKeys;
      int[] sortedPositions = sparePositions;
      sparePositions = positions;
      positions = sortedPositions;
    }
    return positions;
  }

  /** For each value of a digit, how many keys have a smaller one. */
  private static int[] firstPlaces(long[] keys, int shift) {
    int[] places = new int[DIGIT_MASK + 2];
    for (long key : keys) {
      places[digit(key, shift) + 1]++;
    }
    for (int digit = 1; digit < places.length; digit++) {
      places[digit] += places[digit - 1];
    }
    return places;
  }

  private static int digit(long key, int shift) {
    return (int) (key >>> shift) & DIGIT_MASK;
  }
}
