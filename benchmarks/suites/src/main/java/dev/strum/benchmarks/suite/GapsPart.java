package dev.strum.benchmarks.suite;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.math.Quantiles;
import dev.strum.benchmarks.ingest.MoveTrial;
import dev.strum.benchmarks.ingest.MoveTrial.Gaps;
import dev.strum.benchmarks.ingest.Ring;
import dev.strum.benchmarks.ring.Servers;
import dev.strum.benchmarks.workload.HeldJoin;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;

/** The silences in a join's results while it moves, at two sizes and beside Flink's rescaling. */
final class GapsPart {
  private static final long LARGE_BYTES = 1L << 30;
  private static final int LARGE_PER_SMALL = 10;

  /** New nodes spend a core on compiling, and the disks are busy for a while after any filling. */
  private static final int WARM_UP_ROUNDS = 3;

  private static final int GAP_LIMIT_MILLIS = 100;

  /** Besides what a node needs for itself. Its budget must hold the whole state. */
  private static final int NODE_HEAP_MEGABYTES = 2_816;

  private static final String FLINK_HEAP = "2g";

  private enum Deed {
    NONE,
    SPLIT,
    MIGRATE,
    MERGE;

    static final List<Deed> MOVES = List.of(SPLIT, MIGRATE, MERGE);

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** The rounds at one size. */
  private record Rounds(long stateBytes, ListMultimap<Deed, Gaps> gaps) {
    Rounds and(Rounds more) {
      return new Rounds(
          stateBytes,
          ImmutableListMultimap.<Deed, Gaps>builder().putAll(gaps).putAll(more.gaps).build());
    }

    double median(Deed deed, ToDoubleFunction<Gaps> figure) {
      return Quantiles.median().compute(of(deed, figure));
    }

    double worst(Deed deed) {
      return Quantiles.percentiles().index(100).compute(of(deed, GapsPart::longest));
    }

    private double[] of(Deed deed, ToDoubleFunction<Gaps> figure) {
      return gaps.get(deed).stream().mapToDouble(figure).toArray();
    }
  }

  private final Report report;
  private final Effort effort;
  private final HeldJoin large;
  private final HeldJoin small;

  GapsPart(Report report, Effort effort) {
    this.report = report;
    this.effort = effort;
    long bytes = Math.round((double) LARGE_BYTES * effort.scale);
    large = HeldJoin.holding(bytes);
    small = HeldJoin.holding(bytes / LARGE_PER_SMALL);
  }

  void run(Path folder, boolean withStrum, boolean withFlink) throws Exception {
    double worstMillis = withStrum ? strum(folder.resolve("ring")) : Double.NaN;
    double flinkMillis = withFlink ? flink(folder) : Double.NaN;
    report.atLeast("gaps: Flink's over the longest of any move", flinkMillis / worstMillis, 20);
  }

  /** Gives the longest gap of any move of the large state. */
  private double strum(Path folder) throws IOException, InterruptedException {
    Suites.prepareLauncher();
    List<String> heap = Jvms.heap((768 + Math.round(NODE_HEAP_MEGABYTES * effort.scale)) + "m");
    Rounds few;
    Rounds many;
    System.out.printf("%nA join that moves: %s.%n", effort);
    report.header(
        "MB of state",
        "move",
        "takes (s)",
        "longest gap, groups that move (ms)",
        "groups that stay (ms)",
        "worst of all rounds (ms)");
    try (Ring ring = new Ring(Suites.launcher(), folder, 3, heap)) {
      // The nodes go on getting calmer, so the small state comes both before the large and after.
      Rounds before = measure(ring, small, effort.repeats / 2);
      many = measure(ring, large, effort.repeats);
      few = before.and(measure(ring, small, effort.repeats - effort.repeats / 2));
    }
    List.of(few, many).forEach(this::print);
    for (Deed move : Deed.MOVES) {
      double millis = many.median(move, GapsPart::longest);
      report.atMost("gaps: %s, in ms".formatted(move), millis, GAP_LIMIT_MILLIS);
      report.atMost(
          "gaps: %s, over that with a tenth of the state".formatted(move),
          millis / few.median(move, GapsPart::longest),
          1);
    }
    return Deed.MOVES.stream()
        .mapToDouble(move -> many.median(move, GapsPart::longest))
        .max()
        .orElseThrow();
  }

  private Rounds measure(Ring ring, HeldJoin join, int count) throws InterruptedException {
    MoveTrial trial = new MoveTrial(ring, join);
    Rounds rounds = new Rounds(trial.stateBytes(), ArrayListMultimap.create());
    for (int round = -WARM_UP_ROUNDS; round < count; round++) {
      for (Deed deed : Deed.values()) {
        Gaps gaps =
            switch (deed) {
              case NONE -> trial.calm();
              case SPLIT -> trial.split();
              case MIGRATE -> trial.migrate();
              case MERGE -> trial.merge();
            };
        System.err.printf(
            "%-8s%6.0f ms%6.0f ms%6.1f s%n",
            deed, gaps.movingMillis(), gaps.stayingMillis(), gaps.seconds());
        if (round >= 0) {
          rounds.gaps.put(deed, gaps);
        }
      }
    }
    trial.finish();
    return rounds;
  }

  private void print(Rounds rounds) {
    for (Deed deed : Deed.values()) {
      report.row(
          rounds.stateBytes >> 20,
          deed,
          deed == Deed.NONE ? "" : rounds.median(deed, Gaps::seconds),
          rounds.median(deed, Gaps::movingMillis),
          rounds.median(deed, Gaps::stayingMillis),
          rounds.worst(deed));
    }
  }

  /** Gives the shorter of its gaps. */
  private double flink(Path folder) throws IOException {
    List<String> command = Jvms.java(FLINK_HEAP, folder);
    command.addAll(Jvms.program("flink", "dev.strum.benchmarks.flink.RescaledJob"));
    command.addAll(List.of(folder.toString(), "" + large.heldRows()));
    List<Double> millis =
        Servers.launch(new ProcessBuilder(command))
            .inputReader(StandardCharsets.UTF_8)
            .lines()
            .map(Double::valueOf)
            .toList();
    if (millis.size() < 2) {
      throw new IOException("Flink failed");
    }
    report.header("Flink rescales the larger join", "longest gap (ms)");
    report.row("from two tasks to one", millis.get(0));
    report.row("from one to two", millis.get(1));
    return Math.min(millis.get(0), millis.get(1));
  }

  private static double longest(Gaps gaps) {
    return Math.max(gaps.movingMillis(), gaps.stayingMillis());
  }
}
