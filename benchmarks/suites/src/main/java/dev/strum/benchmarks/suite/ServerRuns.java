package dev.strum.benchmarks.suite;

import com.google.common.math.Quantiles;
import dev.strum.benchmarks.workload.Checksum;
import dev.strum.benchmarks.workload.Meter.Cost;
import dev.strum.benchmarks.workload.ServerRun;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** The medians of one system's runs over an input, which are NaN if it had none. */
record ServerRuns(long rows, List<Cost> costs) {
  /** Keeps the last runs, but requires the right answer of those that warmed up, too. */
  static ServerRuns of(long rows, List<ServerRun> runs, int repeats, Checksum expected) {
    runs.forEach(run -> expected.require(run.checksum(), "the rows read back"));
    return new ServerRuns(
        rows, runs.stream().skip(Math.max(0, runs.size() - repeats)).map(ServerRun::cost).toList());
  }

  double rowsPerSecond() {
    return median(cost -> (double) rows / cost.seconds());
  }

  double rowsPerCpuSecond() {
    return median(cost -> (double) rows / cost.cpuSeconds());
  }

  double flushesPerSecond() {
    return median(cost -> (double) cost.flushes() / cost.seconds());
  }

  private double median(ToDoubleFunction<Cost> figure) {
    return costs.isEmpty()
        ? Double.NaN
        : Quantiles.median().compute(costs.stream().mapToDouble(figure).toArray());
  }
}
