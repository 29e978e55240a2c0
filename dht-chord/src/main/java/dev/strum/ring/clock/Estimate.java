package dev.strum.ring.clock;

import dev.strum.proto.RingTime;
import dev.strum.proto.RingTime.Backing;
import dev.strum.ring.election.Leadership;

/**
 * What a node knows of the ring's time: its best guess, its certain bounds, and where they are
 * from.
 */
record Estimate(Line line, Bounds bounds, Backing backing, Leadership server, int stratum) {
  /** Clocks further apart than this disagree. Any nearer are merely imprecise. */
  static final long AGREEMENT_MICROS = 3_000_000;

  static boolean agree(long offsetMicros, long otherMicros) {
    return Math.abs(offsetMicros - otherMicros) <= AGREEMENT_MICROS;
  }

  /** The most by which an offset can differ from the server's. */
  long errorOf(long offsetMicros, long elapsedMicros) {
    return stratum == 0
        ? Math.abs(offsetMicros - line.offsetAt(elapsedMicros))
        : bounds.at(elapsedMicros).errorOf(offsetMicros);
  }

  RingTime toRingTime(long elapsedMicros) {
    long offsetMicros = line.offsetAt(elapsedMicros);
    return RingTime.newBuilder()
        .setOffsetMicros(offsetMicros)
        .setErrorMicros(errorOf(offsetMicros, elapsedMicros))
        .setBacking(backing)
        .setServer(server.leader().toInfo())
        .setEpoch(server.epoch())
        .setStratum(stratum)
        .build();
  }
}
