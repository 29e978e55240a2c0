package dev.strum.ring.catalog.raft;

import java.time.Duration;

/**
 * How long the catalog waits.
 *
 * @param patience for an answer, before an operation fails
 * @param tick between two rounds of upkeep, and between two pulses
 * @param joinGrace before an arc that has all its copies moves one to a nearer node
 * @param deathGrace before a silent member is replaced; longer than a pause or a quick restart
 */
record Pace(Duration patience, Duration tick, Duration joinGrace, Duration deathGrace) {
  static final Pace USUAL =
      new Pace(
          Duration.ofSeconds(10),
          Duration.ofSeconds(1),
          Duration.ofSeconds(2),
          Duration.ofSeconds(10));
}
