package dev.strum.benchmarks.suite;

import dev.strum.benchmarks.matrix.Cell;
import dev.strum.benchmarks.matrix.Rig;
import dev.strum.benchmarks.matrix.Timing;
import dev.strum.benchmarks.workload.Names;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.ToDoubleFunction;
import java.util.regex.Pattern;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Times each {@link Cell} and its yardstick, and ranks the cells by the distance between them. */
@Command(
    name = "matrix",
    description = "Every interface, format and operator. Fails if a cell does, or answers wrongly.")
final class MatrixSuite implements Callable<Integer> {
  private static final int FEW_ROWS = 1000;
  private static final double MANY_ROWS = 10_000_000;

  enum Size {
    LARGE,
    SMALL;

    @Override
    public String toString() {
      return Names.of(this);
    }
  }

  private record Job(Cell cell, int rows) {
    Job yardstick() {
      return new Job(cell.yardstick(), rows);
    }
  }

  @Parameters(arity = "0..1", description = "Picks the cells whose names hold this pattern.")
  Pattern pattern = Pattern.compile("");

  @Option(names = "--sizes", split = ",", description = "${COMPLETION-CANDIDATES}")
  Set<Size> sizes = EnumSet.allOf(Size.class);

  @Option(
      names = "--by-cpu",
      description = "Ranks by CPU time, which a busy machine disturbs less.")
  boolean byCpu;

  @Mixin Effort effort = new Effort();

  private final Map<Job, Timing> timings = new HashMap<>();
  private final Set<Job> failed = new HashSet<>();

  @Override
  public Integer call() throws Exception {
    effort.check();
    Suites.prepareLauncher();
    Path scratch = Scratch.create();
    System.out.printf("The matrix: %s.%n", effort);
    try (Rig rig = new Rig(Suites.launcher(), scratch, () -> new KafkaPeer(scratch, 1).address())) {
      for (Size size : sizes) {
        List<Job> jobs =
            Cell.all().stream()
                .filter(cell -> pattern.matcher(cell.toString()).find())
                .map(
                    cell ->
                        new Job(
                            cell,
                            size == Size.SMALL ? FEW_ROWS : cell.rows(MANY_ROWS * effort.scale)))
                .sorted(
                    Comparator.comparing((Job job) -> job.cell.shape()).thenComparing(Job::rows))
                .toList();
        jobs.forEach(job -> List.of(job.yardstick(), job).forEach(each -> measure(rig, each)));
        print(jobs);
      }
    }
    failed.forEach(
        job -> System.out.printf("%n**failed or wrong:** %s, on %,d rows%n", job.cell, job.rows));
    return failed.isEmpty() ? 0 : 1;
  }

  private void measure(Rig rig, Job job) {
    if (!timings.containsKey(job) && !failed.contains(job)) {
      try {
        Timing timing = rig.measure(job.cell, job.rows, effort.repeats);
        timings.put(job, timing);
        System.err.printf(
            "%8.3f s %7.2f CPU-s  %s%n", timing.seconds(), timing.cpuSeconds(), job.cell);
      } catch (Exception failure) {
        failed.add(job);
        System.err.println(job.cell + " failed: " + failure);
      }
    }
  }

  private void print(List<Job> jobs) {
    ToDoubleFunction<Timing> rank = byCpu ? Timing::cpuSeconds : Timing::seconds;
    Report report = new Report();
    report.header(
        "cell",
        "rows",
        "seconds",
        "server's CPU-seconds",
        "command's CPU-seconds",
        "yardstick",
        "× its seconds",
        "× its CPU-seconds");
    jobs.stream()
        .filter(job -> timings.containsKey(job) && timings.containsKey(job.yardstick()))
        .sorted(Comparator.comparingDouble(job -> -distance(job, rank)))
        .forEach(
            job -> {
              Timing timing = timing(job);
              report.row(
                  job.cell,
                  String.format(Locale.ROOT, "%,d", job.rows),
                  timing.seconds(),
                  timing.serverSeconds(),
                  timing.commandSeconds(),
                  job.cell.yardstick().route(),
                  distance(job, Timing::seconds),
                  distance(job, Timing::cpuSeconds));
            });
  }

  private double distance(Job job, ToDoubleFunction<Timing> figure) {
    return figure.applyAsDouble(timing(job)) / figure.applyAsDouble(timing(job.yardstick()));
  }

  private Timing timing(Job job) {
    return Objects.requireNonNull(timings.get(job));
  }
}
