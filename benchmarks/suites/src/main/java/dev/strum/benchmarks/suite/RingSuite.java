package dev.strum.benchmarks.suite;

import com.google.common.math.DoubleMath;
import dev.strum.benchmarks.ring.ChordTrial;
import dev.strum.benchmarks.ring.ChordTrial.Outcome;
import dev.strum.benchmarks.ring.ClockTrial;
import dev.strum.benchmarks.ring.ElectionTrial;
import dev.strum.benchmarks.ring.ElectionTrial.Cost;
import dev.strum.benchmarks.ring.FailoverTrial;
import dev.strum.benchmarks.ring.FailoverTrial.Outage;
import dev.strum.benchmarks.ring.NodeProcess;
import dev.strum.ring.election.Algorithm;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.ToDoubleFunction;
import java.util.stream.LongStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Prints a table for each part as it is measured, and then the targets. */
@Command(
    name = "ring",
    description = "Routing, elections and the clock in simulation, and real nodes through ./strum.")
final class RingSuite implements Callable<Integer> {
  enum Part {
    ROUTING,
    FAILURE,
    ELECTIONS,
    CLOCK,
    PROCESSES,
    FAILOVER,
    PAUSES
  }

  private static final int ELECTION_SEEDS = 20;
  private static final int CLOCK_SEEDS = 5;
  private static final int PROCESSES = 5;
  private static final Duration IDLE_SPAN = Duration.ofSeconds(30);

  @Option(names = "--parts", split = ",", description = "What to measure.")
  Set<Part> parts = EnumSet.allOf(Part.class);

  @Option(names = "--seed", description = "The first seed of the simulations.")
  long seed;

  private final Report report = new Report();

  @Override
  public Integer call() throws IOException, InterruptedException {
    for (Part part : parts) {
      switch (part) {
        case ROUTING -> routing();
        case FAILURE -> failure();
        case ELECTIONS -> elections();
        case CLOCK -> clock();
        case PROCESSES -> processes();
        case FAILOVER -> failover();
        case PAUSES -> pauses();
      }
    }
    report.printTargets();
    return 0;
  }

  private void routing() {
    report.header("nodes", "mean hops", "½·log₂N + 1", "most hops", "parcels a second", "÷ log₂N");
    double worstHopShare = 0;
    List<Double> upkeepByLog = new ArrayList<>();
    for (int size = 8; size <= 4096; size *= 2) {
      var trial = new ChordTrial(seed, size);
      double log = DoubleMath.log2(size);
      double upkeep = trial.upkeep();
      var hops = trial.uncachedHops();
      double bound = log / 2 + 1;
      report.row(size, hops.getAverage(), bound, hops.getMax(), upkeep, upkeep / log);
      worstHopShare = Math.max(worstHopShare, hops.getAverage() / bound);
      upkeepByLog.add(upkeep / log);
    }
    report.atMost("mean hops ÷ (½·log₂N + 1), at the worst size", worstHopShare, 1);
    double worstGrowth = upkeepByLog.stream().skip(1).reduce(0.0, Math::max) / upkeepByLog.get(0);
    report.atMost("upkeep ÷ log₂N over the same at 8 nodes, at the worst size", worstGrowth, 1);
  }

  private void failure() {
    report.header("after 300 of 1,000 nodes crash", "lookups", "wrong", "slowest (s)");
    Outcome uncached = ChordTrial.afterCrash(seed, Duration.ZERO).findOwnersUncached();
    Outcome early = ChordTrial.afterCrash(seed, Duration.ZERO).findFollowers();
    Outcome late = ChordTrial.afterCrash(seed, Duration.ofSeconds(5)).findFollowers();
    failureRow("the owner, uncached, at that instant", uncached);
    failureRow("five followers, cached, at that instant", early);
    failureRow("five followers, cached, 5 s later", late);
    report.atMost("wrong uncached lookups as 30% fail", uncached.wrong(), 0);
    report.atMost("wrong cached lookups 5 s later", late.wrong(), 0);
  }

  private void failureRow(String lookup, Outcome outcome) {
    report.row(lookup, ChordTrial.LOOKUPS, outcome.wrong(), outcome.slowestSeconds());
  }

  private void elections() {
    report.header("election", "members", "occasion", "ballots", "rounds", "ms until all know");
    for (Algorithm algorithm : Algorithm.values()) {
      for (int size : List.of(3, 8, 32)) {
        List<Cost> first = new ArrayList<>();
        List<Cost> second = new ArrayList<>();
        for (int i = 0; i < ELECTION_SEEDS; i++) {
          var trial = new ElectionTrial(seed + i, algorithm, size);
          first.add(trial.elect());
          trial.crashLeader();
          second.add(trial.elect());
        }
        electionRow(algorithm, size, "all start at once", first);
        electionRow(algorithm, size, "the leader crashes", second);
      }
    }
  }

  private void electionRow(Algorithm algorithm, int size, String occasion, List<Cost> costs) {
    report.row(
        algorithm.name().toLowerCase(Locale.ROOT),
        size,
        occasion,
        mean(costs, Cost::ballots),
        mean(costs, Cost::rounds),
        mean(costs, Cost::millis));
  }

  private void clock() {
    report.header("nodes", "widest gap between clocks (ms)");
    double worst = 0;
    for (int size : List.of(5, 25, 125)) {
      double spread =
          LongStream.range(seed, seed + CLOCK_SEEDS)
              .mapToDouble(each -> ClockTrial.worstSpreadMillis(each, size))
              .reduce(0, Math::max);
      report.row(size, Double.isFinite(spread) ? spread : "a clock showed no time");
      worst = Math.max(worst, spread);
    }
    report.atMost("ms between clocks that start ±1 s apart, under 1 ms of jitter", worst, 2);
  }

  private void processes() throws IOException, InterruptedException {
    List<NodeProcess> nodes = startRing(Scratch.create());
    Thread.sleep(IDLE_SPAN.toMillis());
    List<Duration> cpuBefore = nodes.stream().map(NodeProcess::cpuTime).toList();
    Thread.sleep(IDLE_SPAN.toMillis());

    report.header("process", "ready (s)", "idle (% of a core)", "resident (MB)");
    double slowest = 0;
    double busiest = 0;
    double largest = 0;
    for (int i = 0; i < PROCESSES; i++) {
      NodeProcess node = nodes.get(i);
      Duration used = node.cpuTime().minus(cpuBefore.get(i));
      double percent = 100.0 * (double) used.toMillis() / (double) IDLE_SPAN.toMillis();
      double megabytes = node.residentMegabytes();
      report.row(title(i), node.readySeconds(), percent, megabytes);
      slowest = Math.max(slowest, node.readySeconds());
      busiest = Math.max(busiest, percent);
      largest = Math.max(largest, megabytes);
    }
    nodes.forEach(node -> node.process().destroyForcibly());
    report.atMost("seconds until the slowest node is ready", slowest, 3);
    report.atMost("% of a core for the busiest idle node", busiest, 3);
    report.atMost("MB resident in the largest idle node", largest, 300);
  }

  private void failover() throws IOException, InterruptedException {
    Path scratch = Scratch.create();
    List<NodeProcess> nodes = startRing(scratch);
    report.header(
        "killed", "answers again (s)", "a watch has caught up (s)", "three copies again (s)");
    double slowest = 0;
    for (int i = 0; i < PROCESSES; i++) {
      var recovery = trialAround(nodes, i).kill(nodes.get(i));
      Outage outage = recovery.outage();
      report.row(title(i), outage.answerSeconds(), outage.watchSeconds(), recovery.repairSeconds());
      slowest = Math.max(slowest, outage.answerSeconds());
      nodes.set(i, NodeProcess.start(Suites.launcher(), scratch.resolve("node-" + i), List.of()));
    }
    nodes.forEach(node -> node.process().destroyForcibly());
    report.atMost("seconds until the catalog answers after a kill", slowest, 5);
  }

  private void pauses() throws IOException, InterruptedException {
    List<NodeProcess> nodes = startRing(Scratch.create());
    report.header("paused", "answers again (s)", "a watch has caught up (s)");
    double slowest = 0;
    for (int i = 0; i < PROCESSES; i++) {
      Outage outage = trialAround(nodes, i).pause(nodes.get(i));
      report.row(title(i), outage.answerSeconds(), outage.watchSeconds());
      slowest = Math.max(slowest, outage.answerSeconds());
    }
    nodes.forEach(node -> node.process().destroyForcibly());
    report.atMost("seconds until the catalog answers in a pause", slowest, 5);
  }

  private static FailoverTrial trialAround(List<NodeProcess> nodes, int victim) {
    return new FailoverTrial(
        nodes.get((victim + 1) % PROCESSES), nodes.get((victim + 2) % PROCESSES));
  }

  private static String title(int process) {
    return process == 0 ? "founder" : "joiner " + process;
  }

  private static List<NodeProcess> startRing(Path scratch)
      throws IOException, InterruptedException {
    Suites.prepareLauncher();
    List<NodeProcess> nodes = new ArrayList<>();
    for (int i = 0; i < PROCESSES; i++) {
      List<String> seed = i == 0 ? List.of() : List.of("--join", nodes.get(0).address());
      nodes.add(NodeProcess.start(Suites.launcher(), scratch.resolve("node-" + i), seed));
    }
    return nodes;
  }

  private static <T> double mean(List<T> items, ToDoubleFunction<T> measure) {
    return items.stream().mapToDouble(measure).average().orElseThrow();
  }
}
