package dev.strum.engine.stream;

import java.time.Duration;
import java.util.Optional;

/**
 * How to follow a stream.
 *
 * @param eager whether to give rows that a query has yet to commit, and so perhaps twice
 * @param idleTimeout the silence after which this reader's time follows the ring's clock
 */
public record Reading(boolean eager, Optional<Duration> idleTimeout) {
  public static final Reading COMMITTED = new Reading(false, Optional.empty());
}
