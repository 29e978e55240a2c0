package dev.strum.benchmarks.matrix;

import dev.strum.benchmarks.workload.Meter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One run of a cell. */
final class Pass {
  /** The fields of /proc/self/stat, after the name, with the CPU time of ended children. */
  private static final List<Integer> CHILDREN_FIELDS = List.of(13, 14);

  private static final double TICKS_A_SECOND = 100;

  interface Work {
    void run() throws Exception;
  }

  final Rig rig;
  final Cell cell;
  final Sample sample;

  private @Nullable Timing timing;

  Pass(Rig rig, Cell cell, Sample sample) {
    this.rig = rig;
    this.cell = cell;
    this.sample = sample;
  }

  /** Times work that the node serves. */
  void time(Work work) throws Exception {
    time(rig.node().server().process().toHandle(), work);
  }

  /** Times work that this process does itself, or has a command do. */
  void timeHere(Work work) throws Exception {
    time(ProcessHandle.current(), work);
  }

  /** Counts the CPU time of a server, and of the commands that end meanwhile. */
  void time(ProcessHandle server, Work work) throws Exception {
    double commandsBefore = commandSeconds();
    Meter meter = new Meter(List.of(server));
    work.run();
    Meter.Cost cost = meter.read();
    timing =
        new Timing(
            sample.rows, cost.seconds(), cost.cpuSeconds(), commandSeconds() - commandsBefore);
  }

  Timing timing() {
    return Objects.requireNonNull(timing);
  }

  private static double commandSeconds() throws IOException {
    String line = Files.readString(Path.of("/proc/self/stat"));
    String[] fields = line.substring(line.lastIndexOf(')') + 2).split(" ", -1);
    return CHILDREN_FIELDS.stream()
        .mapToDouble(i -> Long.parseLong(fields[i]) / TICKS_A_SECOND)
        .sum();
  }
}
