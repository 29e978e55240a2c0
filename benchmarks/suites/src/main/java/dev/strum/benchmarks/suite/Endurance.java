package dev.strum.benchmarks.suite;

import dev.strum.benchmarks.faults.Cluster;
import dev.strum.benchmarks.faults.Sandbox;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The options of the suites that keep a ring under load for a given time. */
final class Endurance {
  /** Any less, and some results would be too rare to show that their queries run. */
  private static final int LEAST_RATE = 100;

  private static final Instant FAR_FUTURE = Instant.parse("2200-01-01T00:00:00Z");

  @Option(names = "--seconds", description = "How long it lasts, once rows flow.")
  int seconds = 3600;

  @Option(names = "--rate", description = "The rows that are sent each second.")
  int rate = 300;

  @Spec(Spec.Target.MIXEE)
  @SuppressWarnings("NullAway.Init")
  CommandSpec command;

  /** Starts nodes whose logs outlast the run, in a folder named for the suite. */
  static Cluster cluster(String suite, List<String> javaOptions, boolean skewsClocks)
      throws IOException, InterruptedException {
    // Or the launcher would build the program again amid the run, if a source were edited.
    Path program = Suites.root().resolve("node/target/quick");
    Sandbox.freeze(program);
    Files.setLastModifiedTime(program.resolve("built"), FileTime.from(FAR_FUTURE));
    Path logs = Suites.root().resolve("benchmarks/target").resolve(suite);
    System.err.println("The nodes log to " + logs);
    return new Cluster(new Cluster.Setup(Suites.launcher(), logs, javaOptions, skewsClocks));
  }

  void check() {
    if (seconds < 1 || rate < LEAST_RATE) {
      throw new ParameterException(
          command.commandLine(), "--seconds must be above 0, and --rate at least " + LEAST_RATE);
    }
  }

  Duration length() {
    return Duration.ofSeconds(seconds);
  }
}
