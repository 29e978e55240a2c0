package dev.strum.benchmarks.matrix;

import com.google.common.math.Quantiles;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** What some rows cost: on the clock, in the server's CPU time, and in that of Strum's commands. */
public record Timing(int rows, double seconds, double serverSeconds, double commandSeconds) {
  static Timing median(List<Timing> runs) {
    return new Timing(
        runs.get(0).rows,
        median(runs, Timing::seconds),
        median(runs, Timing::serverSeconds),
        median(runs, Timing::commandSeconds));
  }

  private static double median(List<Timing> runs, ToDoubleFunction<Timing> figure) {
    return Quantiles.median().compute(runs.stream().mapToDouble(figure).toArray());
  }

  public double cpuSeconds() {
    return serverSeconds + commandSeconds;
  }
}
