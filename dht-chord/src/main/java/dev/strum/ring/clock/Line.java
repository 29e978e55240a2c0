package dev.strum.ring.clock;

/**
 * The ring's time less this node's elapsed time, as it changes steadily with the latter.
 *
 * @param offsetMicros as of the elapsed time {@code atMicros}
 * @param rate the microseconds that the offset gains in each elapsed one
 */
record Line(long atMicros, long offsetMicros, double rate) {
  long offsetAt(long elapsedMicros) {
    return offsetMicros + Math.round((elapsedMicros - atMicros) * rate);
  }
}
