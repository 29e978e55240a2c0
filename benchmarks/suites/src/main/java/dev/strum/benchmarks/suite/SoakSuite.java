package dev.strum.benchmarks.suite;

import dev.strum.benchmarks.faults.Cluster;
import dev.strum.benchmarks.faults.Resource;
import dev.strum.benchmarks.faults.Sandbox;
import dev.strum.benchmarks.faults.Soak;
import dev.strum.benchmarks.faults.Workload;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** A long, steady load. */
@Command(
    name = "soak",
    description = "Five nodes under a steady load. Fails unless what they use stays flat.")
final class SoakSuite implements Callable<Integer> {
  private static final Duration RETENTION = Duration.ofSeconds(30);

  @Mixin Endurance endurance = new Endurance();

  @Override
  public Integer call() throws Exception {
    endurance.check();
    Suites.prepareLauncher();
    return Sandbox.run(this::soak);
  }

  private int soak() throws IOException, InterruptedException {
    Cluster cluster = Endurance.cluster("soak", Jvms.heap(Soak.HEAP_MEBIBYTES + "m"), false);
    Workload workload = new Workload(cluster, endurance.rate, Optional.of(RETENTION));
    List<Soak.Finding> findings = new Soak(cluster, workload).run(endurance.length());

    Report report = new Report();
    report.header("resource", "node", "second third", "last third", "limit", "verdict");
    for (Soak.Finding finding : findings) {
      Resource.Trend trend = finding.trend();
      report.row(
          finding.resource().title(),
          finding.node(),
          trend.earlier(),
          trend.later(),
          trend.limit(),
          trend.isFlat() ? "flat" : "**grows**");
    }
    System.out.printf("%n%d acknowledged rows.%n", workload.acknowledgedRows());
    return findings.stream().allMatch(finding -> finding.trend().isFlat()) ? 0 : 1;
  }
}
