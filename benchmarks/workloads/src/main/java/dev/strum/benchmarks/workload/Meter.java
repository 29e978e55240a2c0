package dev.strum.benchmarks.workload;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Measures what a span of time costs some servers, from when it is made. Only Linux tells all. */
public final class Meter {
  /** Of a line of /proc/diskstats, which leaves it at zero for a disk's partitions. */
  private static final int FLUSHES_FIELD = 18;

  /**
   * A span's cost.
   *
   * @param cpuSeconds of the servers together
   * @param flushes of all the machine's disks. Each serves one fsync, or several that came at once
   */
  public record Cost(double seconds, double cpuSeconds, long flushes) {
    public double cores() {
      return cpuSeconds / seconds;
    }
  }

  private final List<ProcessHandle> servers;
  private final double startCpuSeconds;
  private final long startFlushes;
  private final long startNanos;

  public Meter(List<ProcessHandle> servers) {
    this.servers = servers;
    startCpuSeconds = cpuSeconds(servers);
    startFlushes = flushes();
    startNanos = System.nanoTime();
  }

  public Cost read() {
    return new Cost(
        (double) (System.nanoTime() - startNanos) / 1e9,
        cpuSeconds(servers) - startCpuSeconds,
        flushes() - startFlushes);
  }

  private static double cpuSeconds(List<ProcessHandle> processes) {
    return processes.stream()
        .mapToDouble(process -> process.info().totalCpuDuration().orElseThrow().toNanos() / 1e9)
        .sum();
  }

  private static long flushes() {
    try {
      return Files.readAllLines(Path.of("/proc/diskstats")).stream()
          .mapToLong(line -> Long.parseLong(line.strip().split(" +", -1)[FLUSHES_FIELD]))
          .sum();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
