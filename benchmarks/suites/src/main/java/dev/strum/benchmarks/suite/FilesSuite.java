package dev.strum.benchmarks.suite;

import com.google.common.math.Quantiles;
import dev.strum.benchmarks.workload.Checksum;
import dev.strum.benchmarks.workload.Reference;
import dev.strum.benchmarks.workload.SummaryLine;
import dev.strum.benchmarks.workload.Tally;
import dev.strum.benchmarks.workload.Trial;
import dev.strum.benchmarks.workload.Variant;
import dev.strum.benchmarks.workload.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Times the launcher from start to exit, and checks what it prints against {@link Reference}. */
@Command(
    name = "files",
    description = "TUMBLE over CSV files through ./strum. Fails if a run does, or answers wrongly.")
final class FilesSuite implements Callable<Integer> {
  private static final double SMALL_FILE_SECONDS = 1.5;
  private static final List<String> LIMITED_HEAP = List.of("--memory", "512m");

  /** Two rates this close are the same, for all that one can tell from a few runs. */
  private static final double SAME_RATE = 0.95;

  @Mixin Effort effort = new Effort();

  private final StringBuilder table =
      new StringBuilder(
          Markdown.header(List.of("file", "rows", "MB", "seconds", "million rows a second")));

  @Override
  public Integer call() throws IOException, InterruptedException {
    effort.check();
    Path scratch = Scratch.create();
    Trial small = new Trial(Workload.CSV, Variant.PLAIN, 1000);
    Trial medium = Trial.atScale(Workload.CSV, Variant.PLAIN, effort.scale);
    Trial large = Trial.atScale(Workload.CSV, Variant.PLAIN, 10 * effort.scale);

    // The first start builds the program and its class-data archive.
    small.text().write(small.file(scratch), false);
    run(small, scratch, List.of());

    double smallSeconds = measure(small, false, List.of(), scratch);
    double mediumSeconds = measure(medium, false, LIMITED_HEAP, scratch);
    double largeSeconds = measure(large, false, LIMITED_HEAP, scratch);
    double reversedSeconds = measure(large, true, LIMITED_HEAP, scratch);
    double rateKept = 10 * mediumSeconds / largeSeconds;

    System.out.printf("Whole processes: %s.%n%n", effort);
    System.out.print(
        table
            + Markdown.targetsHeader()
            + Markdown.target(
                "1,000 rows: at most " + SMALL_FILE_SECONDS + " s",
                smallSeconds,
                smallSeconds <= SMALL_FILE_SECONDS)
            + Markdown.target(
                "ten times the rows in a 512 MB heap: " + SAME_RATE + " × the rate",
                rateKept,
                rateKept >= SAME_RATE)
            + Markdown.target("the same newest first: finishes (seconds)", reversedSeconds, true));
    return Double.isNaN(smallSeconds + rateKept + reversedSeconds) ? 1 : 0;
  }

  /** The median seconds, or NaN if a run failed or was wrong. */
  private double measure(Trial trial, boolean newestFirst, List<String> options, Path scratch)
      throws IOException, InterruptedException {
    String order = newestFirst ? "newest first" : "in time order";
    System.err.printf("%,d rows %s%n", trial.rows(), order);
    Path file = trial.file(scratch);
    trial.text().write(file, newestFirst);
    Checksum expected = Reference.of(trial);
    List<Double> runs = new ArrayList<>();
    for (int i = 0; i < effort.repeats; i++) {
      double seconds = run(trial, scratch, options);
      boolean isRight = !Double.isNaN(seconds) && expected.agreesWith(read(output(scratch)));
      System.err.printf("%8.3f s%s%n", seconds, isRight ? "" : "  FAILED OR WRONG");
      runs.add(isRight ? seconds : Double.NaN);
    }
    double median = Quantiles.median().compute(runs);
    table.append(
        Markdown.row(
            List.of(
                order,
                String.format(Locale.ROOT, "%,d", trial.rows()),
                Markdown.figure((double) Files.size(file) / 1e6),
                Double.isNaN(median) ? "**failed or wrong**" : Markdown.figure(median),
                Markdown.figure((double) trial.rows() / 1e6 / median))));
    Files.delete(file);
    return median;
  }

  /** The seconds of one process, or NaN if it failed. */
  private static double run(Trial trial, Path scratch, List<String> options)
      throws IOException, InterruptedException {
    String script = trial.inputTables(scratch).get(0) + ";\n" + trial.workload().query().sql();
    List<String> command =
        new ArrayList<>(
            List.of(Suites.launcher().toString(), "run", "--format", "csv", "-e", script));
    command.addAll(options);
    ProcessBuilder strum =
        new ProcessBuilder(command)
            .redirectOutput(output(scratch).toFile())
            .redirectError(ProcessBuilder.Redirect.INHERIT);
    long start = System.nanoTime();
    return strum.start().waitFor() == 0 ? (System.nanoTime() - start) / 1e9 : Double.NaN;
  }

  private static Path output(Path scratch) {
    return scratch.resolve("result.csv");
  }

  private static Checksum read(Path result) throws IOException {
    Tally tally = new Tally();
    try (Stream<String> lines = Files.lines(result)) {
      lines.skip(1).forEach(line -> SummaryLine.parse(line).addTo(tally));
    }
    return tally.checksum();
  }
}
