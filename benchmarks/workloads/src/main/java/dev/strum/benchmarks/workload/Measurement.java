package dev.strum.benchmarks.workload;

/** How long one run of a trial took, and what it gave. */
public record Measurement(long nanos, Checksum checksum) {
  /** One line that {@link #decode} reads in another process. */
  String encode() {
    return nanos + " " + checksum.rows() + " " + checksum.digest() + " " + checksum.total();
  }

  public static Measurement decode(String line) {
    String[] parts = line.split(" ", -1);
    return new Measurement(
        Long.parseLong(parts[0]),
        new Checksum(
            Long.parseLong(parts[1]), Long.parseLong(parts[2]), Double.parseDouble(parts[3])));
  }
}
