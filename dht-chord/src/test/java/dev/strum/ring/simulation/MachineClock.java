package dev.strum.ring.simulation;

import java.time.Duration;
import java.time.Instant;

/** A machine's oscillator and its idea of the date. Both are true until they are told otherwise. */
public final class MachineClock {
  static final long BEGINNING_MICROS = Instant.parse("2030-01-01T00:00:00Z").toEpochMilli() * 1000;

  private final Simulation<?> simulation;
  private final long originNanos;
  private long skewNanos;
  private double drift;
  private long driftSetAtNanos;
  private long earlierDriftNanos;

  MachineClock(Simulation<?> simulation, long originNanos) {
    this.simulation = simulation;
    this.originNanos = originNanos;
  }

  /** Makes the date jump, forwards or back. Elapsed time is untouched. */
  public void skew(Duration jump) {
    skewNanos += jump.toNanos();
  }

  /** Makes both the date and elapsed time run fast from now on, or slow if negative. */
  public void drift(double partsPerMillion) {
    earlierDriftNanos = countedNanos() - simulation.nowNanos();
    driftSetAtNanos = simulation.nowNanos();
    drift = partsPerMillion / 1e6;
  }

  long elapsedNanos() {
    return originNanos + countedNanos();
  }

  long systemMicros() {
    return BEGINNING_MICROS + Math.floorDiv(countedNanos() + skewNanos, 1000);
  }

  /** The true time in which this clock counts at least so much. */
  long trueNanos(long nanos) {
    return drift == 0 || nanos <= 0 ? nanos : (long) (nanos / (1 + drift)) + 2;
  }

  private long countedNanos() {
    long now = simulation.nowNanos();
    return now + earlierDriftNanos + (long) ((now - driftSetAtNanos) * drift);
  }
}
