package dev.strum.engine.connector.simulator;

import dev.strum.columns.text.Timestamps;
import dev.strum.engine.connector.TableOptions;
import it.unimi.dsi.fastutil.HashCommon;

/**
 * What the sensors would read, as a pure function of seed, sensor and time. Faults depend on
 * nothing else, so tables with one seed see the same faults whatever their columns and rates.
 *
 * <p>Each sensor's time is cut into episodes of one length, and each episode is sound or has one
 * kind of fault.
 */
record Plant(long seed, int sensors, double faultRate, long episodeMicros) {
  private static final int MAX_SENSORS = 1_000_000;
  private static final double DRIFTS_PER_MICRO = 1.0 / (600 * Timestamps.MICROS_PER_SECOND);
  private static final double SPIKE_SPREADS = 8;
  private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

  /** How a sensor is doing. */
  enum Health {
    OK,
    SPIKE,
    STUCK,
    DROPOUT
  }

  static Plant of(TableOptions options) {
    long episodeMicros =
        options.durationMicros("fault-duration").orElse(10 * Timestamps.MICROS_PER_SECOND);
    if (episodeMicros == 0) {
      throw options.malformed("fault-duration", "a microsecond or more");
    }
    return new Plant(
        options.integer("seed", Long.MIN_VALUE, Long.MAX_VALUE).orElse(0L),
        options.integer("sensors", 1, MAX_SENSORS).orElse(10L).intValue(),
        options.number("fault-rate", "from 0 to 1", rate -> rate >= 0 && rate <= 1).orElse(0.02),
        episodeMicros);
  }

  /** The seed of one of the plant's independent random sequences. */
  long sequence(String name) {
    return hash(seed, name.hashCode());
  }

  /** The random number, from 0 up to 1, at an index of a sequence. */
  static double uniform(long sequence, long index) {
    return (double) (hash(sequence, index) >>> 11) * 0x1p-53;
  }

  Health health(int sensor, long micros) {
    double draw = uniform(hash(seed, sensor), episode(sensor, micros));
    if (draw >= faultRate) {
      return Health.OK;
    }
    if (draw < faultRate / 2) {
      return Health.SPIKE;
    }
    return draw < faultRate * 3 / 4 ? Health.STUCK : Health.DROPOUT;
  }

  /** How far a reading is from its quantity's level, in spreads. Each column has its sequence. */
  double deviation(long sequence, int sensor, long micros, Health health) {
    long own = hash(sequence, sensor);
    double bias = (double) (int) own * 0x1p-32;
    if (health == Health.STUCK) {
      return bias + uniform(own, episode(sensor, micros)) - 0.5;
    }
    double drift = wave((double) micros * DRIFTS_PER_MICRO + (double) (own >>> 32) * 0x1p-32);
    long bits = hash(own, micros);
    double noise = ((double) (int) bits + (double) (bits >> 32)) * 0x1p-33;
    return bias + drift + noise + (health == Health.SPIKE ? SPIKE_SPREADS : 0);
  }

  /** Each sensor's episodes start at an offset of its own, so that faults do not begin together. */
  private long episode(int sensor, long micros) {
    long offsetMicros = (long) (uniform(~seed, sensor) * (double) episodeMicros);
    return Math.floorDiv(micros + offsetMicros, episodeMicros);
  }

  /** A smooth wave from -1 to 1 with a period of 1, at a fraction of the cost of a sine. */
  private static double wave(double phase) {
    double x = phase - Math.floor(phase);
    return 1 - 32 * x * x * (1 - x) * (1 - x);
  }

  private static long hash(long sequence, long index) {
    return HashCommon.murmurHash3(sequence + (index + 1) * GOLDEN_RATIO);
  }
}
