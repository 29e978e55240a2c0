package dev.strum.benchmarks.workload;

import java.util.Arrays;

/** Consecutive readings. A measurement that is NULL is held as NaN. */
public final class Block {
  public final int size;
  public final int[] sensors;
  public final long[] millis;
  public final double[] temps;
  public final double[] hums;

  Block(int size) {
    this.size = size;
    sensors = new int[size];
    millis = new long[size];
    temps = new double[size];
    hums = new double[size];
  }

  /** A sensor's key under {@link Variant#TEXT_KEYS}. */
  public static String sensorName(int sensor) {
    return "sensor-" + sensor;
  }

  public long newestMillis() {
    return Arrays.stream(millis).max().orElseThrow();
  }
}
