package dev.strum.benchmarks.suite;

import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The options that trade a suite's time against its precision. */
final class Effort {
  @Option(names = "--scale", description = "Multiplies the rows of each input.")
  double scale = 1;

  @Option(names = "--repeats", description = "The runs to take a median of.")
  int repeats = 3;

  @Spec(Spec.Target.MIXEE)
  @SuppressWarnings("NullAway.Init")
  CommandSpec command;

  void check() {
    if (!(scale > 0) || repeats < 1) {
      throw new ParameterException(command.commandLine(), "--scale and --repeats must be above 0");
    }
  }

  @Override
  public String toString() {
    return "medians of %d at scale %s, on %d cores and Java %s"
        .formatted(repeats, scale, Runtime.getRuntime().availableProcessors(), Runtime.version());
  }
}
