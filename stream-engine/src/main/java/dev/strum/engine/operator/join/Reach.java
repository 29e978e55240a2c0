package dev.strum.engine.operator.join;

import dev.strum.engine.plan.JoinBound;

/**
 * How far in time one side's rows reach. A row at time {@code t} matches the other side's from
 * {@code t + fromMicros} to {@code t + toMicros}, both included.
 *
 * <p>Time is cut into buckets, and rows are hashed by key and bucket, so that the work is in step
 * with the matches however much is stored. The left side's times are shifted to the middle of their
 * reach, so that a row's matches lie in its own bucket and at most one beside it. A bucket is two
 * to four times as wide as the reach: passing over a row costs much less than a second lookup.
 *
 * @param shiftMicros what is added to this side's times to find their buckets
 * @param otherShiftMicros the same for the other side
 * @param lifetimeMicros how long after its time a row can be forgotten
 */
record Reach(
    long fromMicros, long toMicros, long shiftMicros, long otherShiftMicros, long lifetimeMicros) {

  /** A row's time is its window's end, and it is forgotten when that window closes. */
  private static final Reach WINDOW = new Reach(0, 0, 0, 0, 0);

  private Reach(long fromMicros, long toMicros, long shiftMicros, long otherShiftMicros) {
    this(fromMicros, toMicros, shiftMicros, otherShiftMicros, Math.max(toMicros, 0) + 1);
  }

  static Reach ofLeft(JoinBound bound) {
    return bound instanceof JoinBound.Interval interval
        ? new Reach(interval.lowerMicros(), interval.upperMicros(), middle(interval), 0)
        : WINDOW;
  }

  static Reach ofRight(JoinBound bound) {
    return bound instanceof JoinBound.Interval interval
        ? new Reach(-interval.upperMicros(), -interval.lowerMicros(), 0, middle(interval))
        : WINDOW;
  }

  private static long middle(JoinBound.Interval interval) {
    return (interval.lowerMicros() + interval.upperMicros()) / 2;
  }

  long[] buckets(long[] times, int size) {
    int bits = bucketBits();
    if (bits == 0 && shiftMicros == 0) {
      return times;
    }
    long[] buckets = new long[size];
    for (int row = 0; row < size; row++) {
      buckets[row] = (times[row] + shiftMicros) >> bits;
    }
    return buckets;
  }

  /**
   * Finds the rows whose reach crosses into a second bucket.
   *
   * @param rows receives those rows
   * @param neighbours receives their second buckets
   * @return how many there are
   */
  int crossings(long[] times, long[] buckets, int[] rows, long[] neighbours) {
    int bits = bucketBits();
    int count = 0;
    for (int row = 0; row < rows.length; row++) {
      long first = (times[row] + fromMicros + otherShiftMicros) >> bits;
      long last = (times[row] + toMicros + otherShiftMicros) >> bits;
      rows[count] = row;
      neighbours[count] = first + last - buckets[row];
      count += (int) (last - first);
    }
    return count;
  }

  /** Whether all of a row's matches have one time, and so one bucket. */
  boolean isInstant() {
    return toMicros <= fromMicros;
  }

  /** How far behind the watermark a stored row's time can be. */
  long lagMicros() {
    return Math.max(lifetimeMicros - 1, 0);
  }

  private int bucketBits() {
    return isInstant() ? 0 : Long.SIZE - Long.numberOfLeadingZeros(toMicros - fromMicros) + 1;
  }
}
