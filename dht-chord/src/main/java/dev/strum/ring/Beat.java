package dev.strum.ring;

import java.time.Duration;

/**
 * Lines periodic work up with the machine's clock. Waking a sleeping thread costs far more than a
 * message does, so an idle node is much cheaper if its ticks fall together, and with its peers'.
 */
public final class Beat {
  private Beat() {}

  /**
   * The wait until the next multiple of a period. Whatever the clock does, it is from a quarter of
   * the period to a quarter more than it, so that a timer that fires early does not tick twice.
   */
  public static Duration untilNext(Duration period, long systemMicros) {
    long periodMicros = period.toNanos() / 1000;
    long micros = periodMicros - Math.floorMod(systemMicros, periodMicros);
    return Duration.ofNanos(1000 * (micros < periodMicros / 4 ? micros + periodMicros : micros));
  }
}
