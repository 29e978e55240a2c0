package dev.strum.engine.coordinator;

import dev.strum.ring.Host;
import java.time.Duration;

/**
 * Spaces out the checkpoints of all the queries that a node coordinates, so that many small queries
 * commit less often and do not spend the node on commits. Use it on the host's thread.
 */
final class Pacer {
  private static final long URGENT_SPACING_NANOS = Duration.ofMillis(1).toNanos();
  private static final long LEISURELY_SPACING_NANOS = Duration.ofMillis(10).toNanos();

  private final Host host;
  private long nextUrgentNanos;
  private long nextLeisurelyNanos;

  Pacer(Host host) {
    this.host = host;
    nextUrgentNanos = host.elapsedNanos();
    nextLeisurelyNanos = nextUrgentNanos;
  }

  /** Takes the next free turn, and gives the time until it. */
  Duration reserve(boolean urgent) {
    long now = host.elapsedNanos();
    long wait = Math.max(0, (urgent ? nextUrgentNanos : nextLeisurelyNanos) - now);
    if (urgent) {
      nextUrgentNanos = now + wait + URGENT_SPACING_NANOS;
    } else {
      nextLeisurelyNanos = now + wait + LEISURELY_SPACING_NANOS;
    }
    return Duration.ofNanos(wait);
  }
}
