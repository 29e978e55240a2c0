package dev.strum.benchmarks.workload;

/** How long one run of a trial took, and what it gave. */
public record Measurement(long nanos, Checksum checksum) {
  /** One line that {@link #decode} reads in another process. */
  String encode() {
    return nanos + " " + checksum.encode();
  }

  public static Measurement decode(String line) {
    String[] parts = line.split(" ", 2);
    return new Measurement(Long.parseLong(parts[0]), Checksum.decode(parts[1]));
  }
}
