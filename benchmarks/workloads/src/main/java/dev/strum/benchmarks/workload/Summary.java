package dev.strum.benchmarks.workload;

/** The mean, least, greatest and count of one group's readings, computed by hand. */
public final class Summary {
  private long rows;
  private long values;
  private double sum;
  private double low = Double.POSITIVE_INFINITY;
  private double high = Double.NEGATIVE_INFINITY;

  /** Adds a measurement of a {@link Block}. */
  public void add(double value) {
    rows++;
    if (!Double.isNaN(value)) {
      values++;
      sum += value;
      low = Math.min(low, value);
      high = Math.max(high, value);
    }
  }

  public void addAll(Summary other) {
    rows += other.rows;
    values += other.values;
    sum += other.sum;
    low = Math.min(low, other.low);
    high = Math.max(high, other.high);
  }

  public Summary copy() {
    Summary copy = new Summary();
    copy.addAll(this);
    return copy;
  }

  long rows() {
    return rows;
  }

  double foldedMeasurements() {
    return values == 0 ? fold(Tally.NULL, Tally.NULL, Tally.NULL) : fold(sum / values, low, high);
  }

  private static double fold(double mean, double low, double high) {
    return Tally.foldApproximate(Tally.foldApproximate(mean, low), high);
  }
}
