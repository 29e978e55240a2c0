package dev.strum.engine.operator.join;

import dev.strum.engine.plan.JoinBound;

/**
 * How far in time one side's rows reach. A row at time {@code t} matches the other side's from
 * {@code t + fromMicros} to {@code t + toMicros}, both included.
 *
 * <p>Time is cut into buckets as wide as that range, and rows are hashed by key and bucket. The
 * left side's buckets are shifted, so that a row's matches are all in the bucket with its own
 * number and one neighbour. The work is then in step with the matches, however much is stored.
 *
 * @param bucketShiftMicros what is added to a time to find its bucket
 * @param neighbour the other bucket to search, relative to the row's own
 * @param lifetimeMicros how long after its time a row can be forgotten
 */
record Reach(
    long fromMicros, long toMicros, long bucketShiftMicros, int neighbour, long lifetimeMicros) {

  /** A row's time is its window's end, and it is forgotten when that window closes. */
  private static final Reach WINDOW = new Reach(0, 0, 0, 0, 0);

  static Reach ofLeft(JoinBound bound) {
    return bound instanceof JoinBound.Interval interval
        ? of(interval.lowerMicros(), interval.upperMicros(), interval.lowerMicros(), 1)
        : WINDOW;
  }

  static Reach ofRight(JoinBound bound) {
    return bound instanceof JoinBound.Interval interval
        ? of(-interval.upperMicros(), -interval.lowerMicros(), 0, -1)
        : WINDOW;
  }

  private static Reach of(long fromMicros, long toMicros, long shiftMicros, int neighbour) {
    return new Reach(
        fromMicros,
        toMicros,
        shiftMicros,
        fromMicros < toMicros ? neighbour : 0,
        Math.max(toMicros, 0) + 1);
  }

  long[] buckets(long[] times, int size) {
    long widthMicros = Math.max(toMicros - fromMicros + 1, 1);
    if (widthMicros == 1 && bucketShiftMicros == 0) {
      return times;
    }
    long[] buckets = new long[size];
    for (int row = 0; row < size; row++) {
      buckets[row] = Math.floorDiv(times[row] + bucketShiftMicros, widthMicros);
    }
    return buckets;
  }

  /** How far behind the watermark a stored row's time can be. */
  long lagMicros() {
    return Math.max(lifetimeMicros - 1, 0);
  }
}
