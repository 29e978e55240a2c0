package dev.strum.benchmarks.workload;

/** A way in which real input departs from the easy case. */
public enum Variant {
  /** 10,000 integer sensors at random, in time order, with no NULL. */
  PLAIN,
  TEXT_KEYS,
  MILLION_KEYS,
  /** One sensor has half the rows; in a join, of the left side only. */
  HOT_KEY,
  /** A tenth of each measurement is NULL. */
  NULLS,
  /** Each row is up to two seconds late. */
  OUT_OF_ORDER;

  public int sensors() {
    return this == MILLION_KEYS ? 1_000_000 : 10_000;
  }

  int disorderMillis() {
    return this == OUT_OF_ORDER ? 2_000 : 0;
  }

  /**
   * The watermark's delay, under which no row is late. The extra millisecond is for Flink, where a
   * row dated at the watermark is late already.
   */
  public int delayMillis() {
    return disorderMillis() + 1;
  }

  @Override
  public String toString() {
    return Names.of(this);
  }
}
