package dev.strum.benchmarks.workload;

/**
 * What is left of a result once a {@link Tally} has read it. The order of rows plays no part.
 *
 * @param digest of the integers, text and times
 * @param total of the doubles, each weighted by its column and by the rest of its row
 */
public record Checksum(long rows, long digest, double total) {
  public static final Checksum EMPTY = new Checksum(0, 0, 0);

  /** Room for the rounding of sums taken in another order. */
  private static final double RELATIVE_TOLERANCE = 1e-10;

  /** The checksum of this result's rows and another's together. */
  public Checksum plus(Checksum other) {
    return new Checksum(rows + other.rows, digest + other.digest, total + other.total);
  }

  /** Throws unless another agrees with this, the right one. */
  public void require(Checksum other, String subject) {
    if (!agreesWith(other)) {
      throw new IllegalStateException("%s gave %s, not %s".formatted(subject, other, this));
    }
  }

  String encode() {
    return rows + " " + digest + " " + total;
  }

  static Checksum decode(String text) {
    String[] parts = text.split(" ", -1);
    return new Checksum(
        Long.parseLong(parts[0]), Long.parseLong(parts[1]), Double.parseDouble(parts[2]));
  }

  public boolean agreesWith(Checksum other) {
    return rows == other.rows
        && digest == other.digest
        && Math.abs(total - other.total) <= RELATIVE_TOLERANCE * Math.abs(total);
  }
}
