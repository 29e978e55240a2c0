package dev.strum.benchmarks.suite;

import com.google.common.math.Quantiles;
import dev.strum.benchmarks.faults.Campaign;
import dev.strum.benchmarks.faults.Cluster;
import dev.strum.benchmarks.faults.Fault;
import dev.strum.benchmarks.faults.Sandbox;
import dev.strum.benchmarks.faults.Workload;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A campaign of faults. */
@Command(
    name = "faults",
    description = "Five nodes through faults. Fails unless they recover, and every row is right.")
final class FaultsSuite implements Callable<Integer> {
  @Option(names = "--seed", description = "Settles the faults, their victims and their lengths.")
  long seed = 1;

  @Option(names = "--faults", split = ",", paramLabel = "NAME")
  List<Fault> faults = List.of(Fault.values());

  @Mixin Endurance endurance = new Endurance();

  @Override
  public Integer call() throws Exception {
    endurance.check();
    Suites.prepareLauncher();
    return Sandbox.run(this::campaign);
  }

  private int campaign() throws IOException, InterruptedException {
    // Nodes that restart every minute would spend both cores on the optimizing compiler.
    List<String> options = List.of("-Xmx512m", "-XX:TieredStopAtLevel=1");
    Cluster cluster = Endurance.cluster("faults", options, faults.contains(Fault.SKEW));
    Workload workload = new Workload(cluster, endurance.rate, Optional.empty());
    Campaign campaign = new Campaign(cluster, workload);
    boolean isSound = campaign.run(faults, seed, endurance.length());

    Report report = new Report();
    report.header("fault", "times", "median recovery, s", "longest, s");
    for (Fault fault : Fault.values()) {
      List<Double> seconds =
          campaign.outcomes().stream()
              .filter(outcome -> outcome.fault() == fault)
              .map(outcome -> outcome.recovery().toMillis() / 1e3)
              .toList();
      if (!seconds.isEmpty()) {
        report.row(
            fault, seconds.size(), Quantiles.median().compute(seconds), Collections.max(seconds));
      }
    }
    System.out.printf(
        "%nSeed %d: %d faults, %d acknowledged rows. %s%n",
        seed,
        campaign.outcomes().size(),
        workload.acknowledgedRows(),
        isSound ? "None is lost, and every result is the batch answer." : "**Failed.**");
    return isSound ? 0 : 1;
  }
}
