package dev.strum.benchmarks.flink;

import dev.strum.benchmarks.workload.Block;
import dev.strum.benchmarks.workload.Engine;
import dev.strum.benchmarks.workload.Stopwatch;
import dev.strum.benchmarks.workload.Trial;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What the sources and sinks of the running job share. They find it here because Flink serializes
 * them even for its own process.
 */
final class Run {
  private static volatile @Nullable Run current;

  final Trial trial;
  final List<List<Block>> inputs;
  final Alignment alignment;
  final Stopwatch stopwatch = new Stopwatch();

  private Run(Trial trial, List<List<Block>> inputs) {
    this.trial = trial;
    this.inputs = inputs;
    alignment = new Alignment(inputs.size() * Engine.PARALLELISM);
  }

  static Run begin(Trial trial, List<List<Block>> inputs) {
    Run run = new Run(trial, inputs);
    current = run;
    return run;
  }

  static Run current() {
    return Objects.requireNonNull(current);
  }
}
