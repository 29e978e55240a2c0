package dev.strum.engine.connector.filesystem;

import dev.strum.columns.Watermarks;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.TimeUnit;

/**
 * The watermark of a live stream: the declared delay behind its newest row, and at least that far
 * behind the clock. A device whose own clock is far ahead therefore makes nobody late.
 */
final class LiveWatermark {
  private static final long MAX_LEAD_MICROS = TimeUnit.MINUTES.toMicros(1);

  private final long delayMicros;
  private final InstantSource clock;
  private long newestTime = Watermarks.NONE;
  private long watermark = Watermarks.NONE;

  LiveWatermark(long delayMicros, InstantSource clock) {
    this.delayMicros = delayMicros;
    this.clock = clock;
  }

  /** The watermark after a batch with these times. */
  long advance(long[] times, int count) {
    long now = ChronoUnit.MICROS.between(Instant.EPOCH, clock.instant());
    for (int row = 0; row < count; row++) {
      if (times[row] <= now + MAX_LEAD_MICROS) {
        newestTime = Math.max(newestTime, times[row]);
      }
    }
    if (newestTime != Watermarks.NONE) {
      watermark = Math.max(watermark, Math.min(newestTime, now) - delayMicros);
    }
    return watermark;
  }
}
