package dev.strum.engine.connector.filesystem;

import dev.strum.columns.Watermarks;
import dev.strum.engine.connector.LiveTime;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;

/** The watermark of a live input, under the rule of {@link LiveTime}. */
final class LiveWatermark {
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
    newestTime = Math.max(newestTime, LiveTime.newest(times, 0, count, now));
    watermark = Math.max(watermark, LiveTime.watermark(newestTime, delayMicros, now));
    return watermark;
  }
}
