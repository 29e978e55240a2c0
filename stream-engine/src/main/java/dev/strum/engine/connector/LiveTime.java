package dev.strum.engine.connector;

import com.google.common.math.LongMath;
import dev.strum.columns.Watermarks;
import java.util.concurrent.TimeUnit;

/**
 * The watermark of a live stream: the declared delay behind its newest row, and at least that far
 * behind the clock. A device whose own clock is far ahead therefore makes nobody late.
 */
public final class LiveTime {
  private static final long MAX_LEAD_MICROS = TimeUnit.MINUTES.toMicros(1);

  private LiveTime() {}

  /** The latest of some times that is not too far ahead of the clock, or NONE. */
  public static long newest(long[] times, int from, int to, long nowMicros) {
    long limit = nowMicros + MAX_LEAD_MICROS;
    long newest = Watermarks.NONE;
    for (int row = from; row < to; row++) {
      if (times[row] > newest && times[row] <= limit) {
        newest = times[row];
      }
    }
    return newest;
  }

  /** NONE if the newest time is. */
  public static long watermark(long newest, long delayMicros, long nowMicros) {
    return LongMath.saturatedSubtract(Math.min(newest, nowMicros), delayMicros);
  }
}
