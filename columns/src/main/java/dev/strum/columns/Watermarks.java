package dev.strum.columns;

/**
 * The two ends of event time. A watermark is a timestamp in microseconds, and says that time has
 * reached it: a row dated before it is late, and a window that ends at or before it is closed.
 */
public final class Watermarks {
  /** Nothing is known yet, so no row is late. */
  public static final long NONE = Long.MIN_VALUE;

  /** The input has ended. */
  public static final long END = Long.MAX_VALUE;

  private Watermarks() {}

  public static boolean isFinite(long watermark) {
    return watermark != NONE && watermark != END;
  }
}
