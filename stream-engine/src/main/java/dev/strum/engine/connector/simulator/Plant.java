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
  /** Deviations are fixed-point numbers, which are several times faster to make than doubles. */
  static final int FRACTION_BITS = 16;

  private static final long ONE = 1L << FRACTION_BITS;
  private static final int MAX_SENSORS = 1_000_000;
  private static final long SPIKE_SPREADS = 8;
  private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

  /** The drift's phase goes once around the longs in ten minutes. */
  private static final long PHASE_PER_MICRO =
      Long.divideUnsigned(-1L, 600 * Timestamps.MICROS_PER_SECOND);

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

  /** The random number, from 0 up to a bound, at an index of a sequence. */
  static long below(long bound, long sequence, long index) {
    return Math.multiplyHigh(hash(sequence, index) >>> 1, 2 * bound);
  }

  Health health(int sensor, long micros) {
    double draw = (double) (hash(hash(seed, sensor), episode(sensor, micros)) >>> 11) * 0x1p-53;
    if (draw >= faultRate) {
      return Health.OK;
    }
    if (draw < faultRate / 2) {
      return Health.SPIKE;
    }
    return draw < faultRate * 3 / 4 ? Health.STUCK : Health.DROPOUT;
  }

  /** How far a reading is from its quantity's level, in spreads. Each column has its sequence. */
  long deviation(long sequence, int sensor, long micros, Health health) {
    long own = hash(sequence, sensor);
    long bias = (short) own;
    if (health == Health.STUCK) {
      return bias + (short) hash(own, episode(sensor, micros));
    }
    long drift = wave(own + micros * PHASE_PER_MICRO);
    long bits = hash(own, micros);
    int noise = ((short) bits + (short) (bits >> Short.SIZE)) >> 1;
    return bias + drift + noise + (health == Health.SPIKE ? SPIKE_SPREADS * ONE : 0);
  }

  /** Each sensor's episodes start at an offset of its own, so that faults do not begin together. */
  private long episode(int sensor, long micros) {
    return Math.floorDiv(micros + below(episodeMicros, ~seed, sensor), episodeMicros);
  }

  /** A smooth wave between -1 and 1, at a fraction of the cost of a sine. */
  private static long wave(long phase) {
    long x = phase >>> (Long.SIZE - FRACTION_BITS);
    long arch = (x * (ONE - x)) >> FRACTION_BITS;
    return ONE - ((32 * arch * arch) >> FRACTION_BITS);
  }

  private static long hash(long sequence, long index) {
    return HashCommon.murmurHash3(sequence + (index + 1) * GOLDEN_RATIO);
  }
}
