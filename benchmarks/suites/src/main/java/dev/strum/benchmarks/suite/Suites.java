package dev.strum.benchmarks.suite;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The command behind {@code benchmarks/run}. */
@Command(
    name = "benchmarks/run",
    subcommands = {
      SensorsSuite.class,
      NexmarkSuite.class,
      FilesSuite.class,
      RingSuite.class,
      ScaleSuite.class,
      IngestSuite.class,
      MovesSuite.class,
      PubsubSuite.class,
      MatrixSuite.class,
      FaultsSuite.class,
      SoakSuite.class
    },
    scope = ScopeType.INHERIT,
    showDefaultValues = true,
    footer = "%nbenchmarks/run jmh [PATTERN] runs the JMH benchmarks.")
public final class Suites {
  @Option(names = "--help", usageHelp = true, scope = ScopeType.INHERIT, description = "Show this.")
  boolean help;

  private Suites() {}

  public static void main(String[] arguments) {
    System.exit(
        new CommandLine(new Suites()).setCaseInsensitiveEnumValuesAllowed(true).execute(arguments));
  }

  static Path launcher() {
    return root().resolve("strum");
  }

  /** The first start builds the program and its class-data archive. */
  static void prepareLauncher() throws IOException, InterruptedException {
    new ProcessBuilder(launcher().toString(), "--version")
        .inheritIO()
        .redirectOutput(Redirect.DISCARD)
        .start()
        .waitFor();
  }

  /** The root of the source tree. */
  static Path root() {
    return Path.of(System.getProperty("benchmark.root", "."));
  }
}
