package dev.strum.engine.plan;

/**
 * The windows of a HOP, or of a TUMBLE, whose slide is its size. One starts at the offset from
 * 1970, and the others every slide before and after it. All three spans are whole milliseconds, and
 * size and slide are positive.
 */
public record Window(long sizeMicros, long slideMicros, long offsetMicros) {
  /** How far {@code window_time} is before {@code window_end}. */
  public static final long TIME_BEFORE_END_MICROS = 1_000;

  /** The most windows that one row may fall in. */
  public static final long MAX_OVERLAP = 1_000_000;

  /** The first window end after {@code time}. */
  public long endAfter(long time) {
    return time + slideMicros - Math.floorMod(time - offsetMicros - sizeMicros, slideMicros);
  }

  /** The end of the last window that starts at or before {@code time}. */
  public long lastEnd(long time) {
    return time - Math.floorMod(time - offsetMicros, slideMicros) + sizeMicros;
  }

  /** The {@code window_time} of the first window that this watermark leaves open. */
  public long timeOfFirstOpen(long watermark) {
    return endAfter(watermark) - TIME_BEFORE_END_MICROS;
  }

  /** Whether a row can fall in more than one window. */
  public boolean overlaps() {
    return sizeMicros > slideMicros;
  }
}
