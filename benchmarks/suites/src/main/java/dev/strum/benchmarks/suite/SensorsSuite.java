package dev.strum.benchmarks.suite;

import dev.strum.benchmarks.workload.Trial;
import dev.strum.benchmarks.workload.Variant;
import dev.strum.benchmarks.workload.Worker;
import dev.strum.benchmarks.workload.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Runs the engines in turn, each in one process of its own. */
@Command(
    name = "sensors",
    description = "Strum beside Flink, Jet and DuckDB. Fails if an engine does, or answers differ.")
final class SensorsSuite implements Callable<Integer> {
  @Option(names = "--workloads", split = ",", paramLabel = "NAME")
  List<Workload> workloads = Workload.sensors();

  @Option(names = "--variants", split = ",", paramLabel = "NAME")
  List<Variant> variants = List.of(Variant.values());

  @Option(names = "--engines", split = ",", paramLabel = "NAME")
  List<Contender> engines = List.of(Contender.values());

  @Mixin Effort effort = new Effort();

  @Option(names = "--warm-up", paramLabel = "MILLIS", description = "The least for each trial.")
  int warmUpMillis = 1000;

  @Option(names = "--heap", paramLabel = "SIZE", description = "The heap of each engine.")
  String heap = "6g";

  @Option(
      names = "--profile",
      paramLabel = "FOLDER",
      showDefaultValue = Visibility.NEVER,
      description = "Records Strum's measured runs there, a JFR file for each trial.")
  Optional<Path> profiles = Optional.empty();

  @Override
  public Integer call() throws IOException, InterruptedException {
    effort.check();
    List<Trial> trials = new ArrayList<>();
    for (Workload workload : EnumSet.copyOf(workloads)) {
      for (Variant variant : EnumSet.copyOf(variants)) {
        trials.add(Trial.atScale(workload, variant, effort.scale));
      }
    }
    Path scratch = Scratch.create();
    Results results = new Results();
    boolean allFinished = true;
    for (Contender engine : EnumSet.copyOf(engines)) {
      List<Trial> share = trials.stream().filter(engine::runs).toList();
      if (!share.isEmpty()) {
        allFinished &=
            results.measure(engine, command(engine, share, scratch), share, effort.repeats);
      }
    }
    System.out.printf("Million rows a second: %s.%n%n", effort);
    System.out.print(new SensorsReport(trials, results).markdown());
    if (!allFinished) {
      System.out.println("**An engine failed**, so runs are missing from all of the above.");
    }
    return allFinished && trials.stream().allMatch(results::agree) ? 0 : 1;
  }

  private List<String> command(Contender engine, List<Trial> trials, Path scratch)
      throws IOException {
    List<String> command = Jvms.java(heap, scratch);
    if (engine == Contender.STRUM && profiles.isPresent()) {
      command.add("-XX:+UnlockDiagnosticVMOptions");
      command.add("-XX:+DebugNonSafepoints");
      command.add("-D" + Worker.PROFILE_FOLDER + "=" + Files.createDirectories(profiles.get()));
    }
    command.addAll(engine.program());
    command.addAll(Worker.arguments(scratch, warmUpMillis, effort.repeats, trials));
    return command;
  }
}
