package dev.strum.benchmarks.suite;

import com.google.common.math.Quantiles;
import com.google.common.primitives.Doubles;
import dev.strum.benchmarks.ingest.BacklogTrial;
import dev.strum.benchmarks.ingest.CheckpointTrial;
import dev.strum.benchmarks.ingest.LatencyTrial;
import dev.strum.benchmarks.ingest.LatencyTrial.Latency;
import dev.strum.benchmarks.ingest.ManyQueriesTrial;
import dev.strum.benchmarks.ingest.PostTrial;
import dev.strum.benchmarks.ingest.RecoveryTrial;
import dev.strum.benchmarks.ingest.Ring;
import dev.strum.benchmarks.ingest.ThroughputTrial;
import dev.strum.benchmarks.workload.Checksum;
import dev.strum.benchmarks.workload.Input;
import dev.strum.benchmarks.workload.Names;
import dev.strum.benchmarks.workload.Reference;
import dev.strum.benchmarks.workload.ServerRun;
import dev.strum.benchmarks.workload.Trial;
import dev.strum.benchmarks.workload.Variant;
import dev.strum.benchmarks.workload.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Prints a table for each part as it is measured, and then the targets. */
@Command(
    name = "ingest",
    description =
        "Streams and lasting queries on real nodes, beside Kafka and Flink."
            + " Fails if a part does, or an answer is wrong.")
final class IngestSuite implements Callable<Integer> {
  enum Part {
    REPLICATION,
    PIPELINE,
    KAFKA,
    CHECKPOINTS,
    LATENCY,
    BACKLOG,
    POSTS,
    TLS,
    QUERIES,
    RECOVERY,
    RESTART;

    @Override
    public String toString() {
      return Names.of(this);
    }
  }

  /** Several JVMs that share two cores with their compilers take long to reach their pace. */
  private static final int WARM_UP_SECONDS = 45;

  private static final int WARM_UP_RUNS = 3;

  /** For a peer, whose runs are longer, this comes to about as long. */
  private static final int PEER_WARM_UP_RUNS = 7;

  private static final int RECOVERY_SECONDS = 5;

  @Option(names = "--parts", split = ",", description = "What to measure.")
  Set<Part> parts = EnumSet.allOf(Part.class);

  @Option(names = "--no-peers", description = "Leaves out Kafka and Flink.")
  boolean noPeers;

  @Option(names = "--readers", split = ",", description = "Who reads the topic of the part kafka.")
  Set<KafkaPart.Reader> readers = EnumSet.allOf(KafkaPart.Reader.class);

  @Mixin Effort effort = new Effort();

  private final Report report = new Report();

  @Override
  @SuppressWarnings("CatchAndPrintStackTrace")
  public Integer call() throws IOException, InterruptedException {
    effort.check();
    Suites.prepareLauncher();
    System.out.printf("Real processes: %s.%n", effort);
    Path scratch = Scratch.create();
    List<Part> failed = new ArrayList<>();
    for (Part part : parts) {
      Path folder = Files.createDirectory(scratch.resolve(part.toString()));
      long startNanos = System.nanoTime();
      try {
        measure(part, folder);
      } catch (Exception failure) {
        failure.printStackTrace();
        failed.add(part);
      }
      Scratch.remove(folder);
      System.err.printf("%s took %.0f s%n", part, (double) (System.nanoTime() - startNanos) / 1e9);
    }
    report.printTargets();
    System.out.println(
        failed.isEmpty() ? "\nAll checksums agree." : "\n**Failed or wrong**: " + failed);
    return failed.isEmpty() ? 0 : 1;
  }

  private void measure(Part part, Path folder) throws Exception {
    switch (part) {
      case REPLICATION -> replication(folder);
      case PIPELINE -> pipeline(folder);
      case KAFKA ->
          new KafkaPart(effort, report)
              .measure(noPeers ? Set.of(KafkaPart.Reader.STRUM) : readers, folder);
      case CHECKPOINTS -> checkpoints(folder);
      case LATENCY -> latency(folder);
      case BACKLOG -> backlog(folder);
      case POSTS -> posts(folder);
      case TLS -> tls(folder);
      case QUERIES -> queries(folder);
      case RECOVERY -> recovery(folder);
      case RESTART -> restart(folder);
    }
  }

  private void replication(Path folder) throws Exception {
    Trial trial = trial(Workload.TUMBLE, 10_000_000);
    Checksum expected = Reference.ofReadings(trial.inputs().get(0));
    ServerRuns strum;
    try (Ring ring = ring(folder, 3, "1g")) {
      strum = repeat(trial, expected, new ThroughputTrial(ring, trial)::store);
    }
    List<ServerRun> kafka = List.of();
    if (!noPeers) {
      try (KafkaPeer peer = new KafkaPeer(folder, 3)) {
        kafka = peer.store(trial.rows(), packings());
      }
    }
    throughputHeader("three copies of each row", "acknowledged once");
    throughputRow("Strum", strum, strum, "all copies are synced to disk");
    double ratio = peerRows("Kafka", kafka, strum, expected, "all copies are in the page cache");
    report.atLeast("replicated ingest ÷ Kafka's, one row a record", ratio, 3);
  }

  private void pipeline(Path folder) throws Exception {
    Trial trial = trial(Workload.TUMBLE, 8_000_000);
    Checksum expected = Reference.of(trial);
    ServerRuns strum;
    try (Ring ring = ring(folder, 1, "2g")) {
      ThroughputTrial throughput = new ThroughputTrial(ring, trial);
      strum = repeat(trial, expected, () -> throughput.query(expected.rows()));
    }
    List<ServerRun> kafka = List.of();
    if (!noPeers) {
      try (KafkaPeer peer = new KafkaPeer(folder, 1)) {
        kafka = peer.query(trial.rows(), packings());
      }
    }
    throughputHeader("ingest to committed TUMBLE", "synced to disk");
    throughputRow("Strum", strum, strum, "rows, checkpoints and results");
    double ratio = peerRows("Kafka and Flink", kafka, strum, expected, "no row and no result");
    report.atLeast("ingest to committed TUMBLE ÷ Kafka and Flink's, one row a record", ratio, 5);
  }

  /** The rows to a record in each of a peer's runs. The packed ones come last, and find it warm. */
  private List<Integer> packings() {
    List<Integer> packings =
        new ArrayList<>(Collections.nCopies(PEER_WARM_UP_RUNS + effort.repeats, 1));
    packings.addAll(Collections.nCopies(effort.repeats, Input.BLOCK_ROWS));
    return packings;
  }

  /** Gives Strum's rate over the peer's with one row a record. */
  private double peerRows(
      String peer, List<ServerRun> runs, ServerRuns strum, Checksum expected, String durability) {
    int cut = Math.max(0, runs.size() - effort.repeats);
    ServerRuns single = ServerRuns.of(strum.rows(), runs.subList(0, cut), effort.repeats, expected);
    ServerRuns packed =
        ServerRuns.of(strum.rows(), runs.subList(cut, runs.size()), effort.repeats, expected);
    throughputRow(peer + ", one row a record", single, strum, durability);
    throughputRow(peer + ", 4,096 rows a record", packed, strum, durability);
    return strum.rowsPerSecond() / single.rowsPerSecond();
  }

  private void throughputHeader(String subject, String durability) {
    report.header(
        subject,
        "million rows a second",
        "Strum ÷ this",
        "million rows a CPU-second",
        "disk flushes a second",
        durability);
  }

  private void throughputRow(String system, ServerRuns runs, ServerRuns strum, String durability) {
    report.row(
        system,
        runs.rowsPerSecond() / 1e6,
        strum.rowsPerSecond() / runs.rowsPerSecond(),
        runs.rowsPerCpuSecond() / 1e6,
        runs.flushesPerSecond(),
        durability);
  }

  private void checkpoints(Path folder) throws Exception {
    report.header("million rows a second", "plain SELECT", "lasting query", "cost (%)");
    try (Ring ring = ring(folder, 1, "2g")) {
      checkpointRow(ring, trial(Workload.TUMBLE, 50_000_000));
      checkpointRow(ring, trial(Workload.WINDOW_JOIN, 20_000_000));
    }
  }

  private void checkpointRow(Ring ring, Trial trial) throws InterruptedException {
    List<Double> plain = new ArrayList<>();
    List<Double> lasting = new ArrayList<>();
    try (CheckpointTrial stored = new CheckpointTrial(ring, trial)) {
      for (int run = 0; run < WARM_UP_RUNS + effort.repeats; run++) {
        plain.add(stored.plainSeconds());
        lasting.add(stored.lastingSeconds());
        System.err.printf("%8.3f s plain %8.3f s lasting%n", plain.get(run), lasting.get(run));
      }
    }
    double plainRate = (double) trial.rows() / 1e6 / medianWhenWarm(plain);
    double lastingRate = (double) trial.rows() / 1e6 / medianWhenWarm(lasting);
    double percent = 100 * (1 - lastingRate / plainRate);
    report.row(trial.workload(), plainRate, lastingRate, percent);
    report.atMost("% of " + trial.workload() + "'s rate that checkpoints cost", percent, 15);
  }

  private static double medianWhenWarm(List<Double> runs) {
    return Quantiles.median().compute(runs.subList(WARM_UP_RUNS, runs.size()));
  }

  private void latency(Path folder) throws Exception {
    try (Ring ring = ring(folder, 3, "1g")) {
      LatencyTrial.warmUp(ring, seconds(135));
      var outcome = LatencyTrial.run(ring, seconds(20), seconds(60));
      report.header(
          "100,000 rows a second",
          "median (ms)",
          "99% (ms)",
          "worst (ms)",
          "cores of the nodes",
          "disk flushes a second");
      latencyRow("eager", outcome.eager(), outcome, 20);
      latencyRow("committed", outcome.committed(), outcome, 300);
    }
  }

  private void latencyRow(String reading, Latency latency, LatencyTrial.Outcome all, int limit) {
    report.row(
        reading,
        latency.median(),
        latency.percentile99(),
        latency.worst(),
        all.cost().cores(),
        (double) all.cost().flushes() / all.cost().seconds());
    report.atMost("ms for 99% of " + reading + " results", latency.percentile99(), limit);
  }

  /** The two kinds of run take turns, and the first of each warms up. */
  private void backlog(Path folder) throws Exception {
    int minutes = (int) Math.ceil(80 * effort.scale);
    List<Double> plain = new ArrayList<>();
    List<Double> corrected = new ArrayList<>();
    try (Ring ring = ring(folder, 1, "1g")) {
      for (int run = 0; run <= effort.repeats; run++) {
        plain.addAll(Doubles.asList(BacklogTrial.run(ring, false, minutes)));
        corrected.addAll(Doubles.asList(BacklogTrial.run(ring, true, minutes)));
      }
    }
    report.header("on-time results, with late rows", "median (ms)", "95% (ms)");
    double without = backlogRow("left out", plain.subList(minutes, plain.size()));
    double with = backlogRow("taken in", corrected.subList(minutes, corrected.size()));
    report.atMost(
        "% longer that on-time results take under 'allowed-lateness'",
        100 * (with / without - 1), 5);
  }

  /** Gives the median. */
  private double backlogRow(String lateRows, List<Double> millis) {
    double median = Quantiles.median().compute(millis);
    report.row(lateRows, median, Quantiles.percentiles().index(95).compute(millis));
    return median;
  }

  private void posts(Path folder) throws Exception {
    Trial trial = trial(Workload.JSON, 50_000);
    Input input = trial.inputs().get(0);
    try (Ring ring = ring(folder, 3, "1g");
        PostTrial posts = new PostTrial(ring, input)) {
      ServerRuns runs = repeat(trial, Reference.ofReadings(input), posts::run);
      report.header(
          "connections", "one-row posts a second", "posts a CPU-second", "disk flushes a second");
      report.row(
          PostTrial.CONNECTIONS,
          runs.rowsPerSecond(),
          runs.rowsPerCpuSecond(),
          runs.flushesPerSecond());
      report.target("one-row posts: each is stored (a second)", runs.rowsPerSecond(), true);
    }
  }

  private void tls(Path folder) throws Exception {
    Trial bulk = trial(Workload.TUMBLE, 10_000_000);
    Trial single = trial(Workload.JSON, 50_000);
    Input rows = single.inputs().get(0);
    report.header(
        "ring",
        "million rows a second by gRPC",
        "million rows a CPU-second",
        "one-row posts a second",
        "posts a CPU-second");
    for (String kind : List.of("open", "secured")) {
      Path own = folder.resolve(kind);
      try (Ring ring =
          new Ring(Suites.launcher(), own, 3, Jvms.heap("1g"), kind.equals("secured"))) {
        Checksum expected = Reference.ofReadings(bulk.inputs().get(0));
        ServerRuns batches = repeat(bulk, expected, new ThroughputTrial(ring, bulk)::store);
        try (PostTrial trial = new PostTrial(ring, rows)) {
          ServerRuns posts = repeat(single, Reference.ofReadings(rows), trial::run);
          report.row(
              kind,
              batches.rowsPerSecond() / 1e6,
              batches.rowsPerCpuSecond() / 1e6,
              posts.rowsPerSecond(),
              posts.rowsPerCpuSecond());
        }
      }
    }
  }

  private void queries(Path folder) throws Exception {
    int count = (int) Math.ceil(1000 * effort.scale);
    try (Ring ring = ring(folder, 1, "2g")) {
      var outcome = ManyQueriesTrial.run(ring, count, seconds(15));
      report.header(
          "queries on one stream",
          "to create (s)",
          "cores at 10,000 rows a second",
          "last commit after (s)",
          "cores when idle",
          "live heap (MB)");
      report.row(
          count,
          outcome.creation().seconds(),
          outcome.load().cores(),
          outcome.catchUp().seconds(),
          outcome.idle().cores(),
          outcome.heapMegabytes());
      report.atLeast("queries with right results in a 2 GB heap", count, 1000);
    }
  }

  /** These nodes have the launcher's own heap, as touching a large one would slow their restart. */
  private void recovery(Path folder) throws Exception {
    try (Ring ring = new Ring(Suites.launcher(), folder, 3, List.of());
        RecoveryTrial trial = new RecoveryTrial(ring, 100_000)) {
      report.header("under a window join", "the node's roles", "longest silence (s)");
      report.row("no harm", "", trial.calmSeconds());
      double slowest = 0;
      for (int node = 0; node < 3; node++) {
        String roles = trial.roles(node);
        double seconds = trial.killSeconds(node);
        report.row("kill -9 of node " + node, roles, seconds);
        slowest = Math.max(slowest, seconds);
      }
      int coordinator = trial.coordinator();
      String roles = trial.roles(coordinator);
      Duration pause = seconds(30);
      double paused = trial.pauseSeconds(coordinator, pause);
      report.row("a pause of " + pause.toSeconds() + " s", roles, paused);
      System.out.printf("%nNo row was lost, and each of %,d results came once.%n", trial.check());
      report.atMost("seconds of silence as any one node is killed", slowest, RECOVERY_SECONDS);
      report.atMost("seconds of silence as a node is paused", paused, RECOVERY_SECONDS);
    }
  }

  /** The rows that wait while the nodes start are then a backlog, so the rate matters. */
  private void restart(Path folder) throws Exception {
    report.header(
        "kill -9 of all, at rows a second", "until all are ready (s)", "silence after that (s)");
    for (int rate : List.of(10_000, 100_000)) {
      Path own = Files.createDirectory(folder.resolve(String.valueOf(rate)));
      try (Ring ring = new Ring(Suites.launcher(), own, 3, List.of());
          RecoveryTrial trial = new RecoveryTrial(ring, rate)) {
        var restart = trial.killAll();
        double seconds = restart.silenceSeconds() - restart.readySeconds();
        trial.check();
        report.row(rate, restart.readySeconds(), seconds);
        report.atMost(
            "seconds of silence once all are ready again, at %,d rows a second".formatted(rate),
            seconds,
            RECOVERY_SECONDS);
      }
    }
  }

  private ServerRuns repeat(Trial trial, Checksum expected, Callable<ServerRun> run)
      throws Exception {
    List<ServerRun> runs = new ArrayList<>();
    long warmNanos = System.nanoTime() + seconds(WARM_UP_SECONDS).toNanos();
    while (System.nanoTime() < warmNanos) {
      runs.add(progress(run.call()));
    }
    for (int i = 0; i < effort.repeats; i++) {
      runs.add(progress(run.call()));
    }
    return ServerRuns.of(trial.rows(), runs, effort.repeats, expected);
  }

  static ServerRun progress(ServerRun run) {
    System.err.printf("%8.3f s %8.2f CPU-s%n", run.cost().seconds(), run.cost().cpuSeconds());
    return run;
  }

  private Trial trial(Workload workload, long rows) {
    return new Trial(workload, Variant.PLAIN, Math.round((double) rows * effort.scale));
  }

  private Duration seconds(int atFullScale) {
    return Duration.ofMillis(Math.round(1000 * atFullScale * effort.scale));
  }

  private static Ring ring(Path folder, int size, String heap)
      throws IOException, InterruptedException {
    return new Ring(Suites.launcher(), folder, size, Jvms.heap(heap));
  }
}
