package dev.strum.ring.clock;

/**
 * What the ring's offset was certainly between at an elapsed time. The bounds move apart as they
 * age, by as much as any two clocks can.
 */
record Bounds(long atMicros, long lowMicros, long highMicros) {
  /** How far from true an oscillator may run. Common ones are within half of this. */
  private static final double OSCILLATOR_TOLERANCE = 100e-6;

  /** This node's oscillator, the server's, and the server's steering. */
  static final double MAX_RATE = 2 * OSCILLATOR_TOLERANCE + TimeServer.MAX_STEERING;

  static Bounds around(long atMicros, long offsetMicros, long errorMicros) {
    return new Bounds(atMicros, offsetMicros - errorMicros, offsetMicros + errorMicros);
  }

  static long driftIn(long micros) {
    return (long) Math.ceil(Math.abs(micros) * MAX_RATE);
  }

  Bounds at(long elapsedMicros) {
    long driftMicros = driftIn(elapsedMicros - atMicros);
    return new Bounds(elapsedMicros, lowMicros - driftMicros, highMicros + driftMicros);
  }

  /** What both these and later bounds allow, which may be nothing. */
  Bounds intersect(Bounds later) {
    Bounds aged = at(later.atMicros);
    return new Bounds(
        later.atMicros,
        Math.max(aged.lowMicros, later.lowMicros),
        Math.min(aged.highMicros, later.highMicros));
  }

  boolean isEmpty() {
    return lowMicros > highMicros;
  }

  long clamp(long offsetMicros) {
    return Math.max(lowMicros, Math.min(highMicros, offsetMicros));
  }

  /** The most by which an offset can be wrong. */
  long errorOf(long offsetMicros) {
    return Math.max(offsetMicros - lowMicros, highMicros - offsetMicros);
  }
}
