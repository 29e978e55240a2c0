package dev.strum.ring.simulation;

import java.util.function.LongConsumer;

/**
 * Runs a scenario over many seeds. {@code -Dstrum.seeds=10000} says how many, and {@code
 * -Dstrum.seed=N} replays one, or with a count says which is first.
 */
public final class Seeds {
  private static final int USUAL_COUNT = 200;

  private Seeds() {}

  public static void forEach(LongConsumer scenario) {
    forEach(USUAL_COUNT, scenario);
  }

  /** For a scenario too costly for the usual count. The properties still override it. */
  public static void forEach(int usualCount, LongConsumer scenario) {
    Long only = Long.getLong("strum.seed");
    long first = only == null ? 0 : only;
    int count = Integer.getInteger("strum.seeds", only == null ? usualCount : 1);
    for (long seed = first; seed < first + count; seed++) {
      try {
        scenario.accept(seed);
      } catch (RuntimeException | AssertionError e) {
        throw new AssertionError("replay with -Dstrum.seed=" + seed + ": " + e.getMessage(), e);
      }
    }
  }
}
