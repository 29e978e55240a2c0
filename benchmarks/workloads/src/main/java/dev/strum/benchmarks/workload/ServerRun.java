package dev.strum.benchmarks.workload;

/** What one pass of an input through some servers cost them, and what they gave back. */
public record ServerRun(Meter.Cost cost, Checksum checksum) {
  /** One line that {@link #decode} reads in another process. */
  public String encode() {
    return cost.seconds()
        + " "
        + cost.cpuSeconds()
        + " "
        + cost.flushes()
        + " "
        + checksum.encode();
  }

  public static ServerRun decode(String line) {
    String[] parts = line.split(" ", 4);
    return new ServerRun(
        new Meter.Cost(
            Double.parseDouble(parts[0]), Double.parseDouble(parts[1]), Long.parseLong(parts[2])),
        Checksum.decode(parts[3]));
  }
}
