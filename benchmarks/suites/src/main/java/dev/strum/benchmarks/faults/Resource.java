package dev.strum.benchmarks.faults;

import com.google.common.math.Quantiles;
import java.util.List;

/** What a node could leak, and by how much its use may drift and still count as flat. */
public enum Resource {
  HEAP("heap after GC, MB", 2),
  NATIVE_MEMORY("resident outside the heap, MB", 10),
  THREADS("threads", 2),
  FILE_HANDLES("file handles", 4),
  DISK("disk, MB", 4);

  /** The drift that is allowed is this share of the earlier use, or the least drift if more. */
  private static final double DRIFT_SHARE = 0.05;

  private final String title;
  private final double leastDrift;

  Resource(String title, double leastDrift) {
    this.title = title;
    this.leastDrift = leastDrift;
  }

  public String title() {
    return title;
  }

  /**
   * Judges samples that were taken at even intervals. Their first third is a warm-up, and medians
   * stand for the other two, so that a sawtooth or a spike is no growth.
   */
  Trend trend(List<Double> samples) {
    int third = samples.size() / 3;
    int end = samples.size();
    double earlier = Quantiles.median().compute(samples.subList(end - 2 * third, end - third));
    double later = Quantiles.median().compute(samples.subList(end - third, end));
    return new Trend(earlier, later, earlier + Math.max(leastDrift, DRIFT_SHARE * earlier));
  }

  /** The use in the second third of a run, that in the last, and the most that it may be. */
  public record Trend(double earlier, double later, double limit) {
    public boolean isFlat() {
      return later <= limit;
    }
  }
}
