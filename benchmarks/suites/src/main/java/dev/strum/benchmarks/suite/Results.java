package dev.strum.benchmarks.suite;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.math.Quantiles;
import dev.strum.benchmarks.workload.Checksum;
import dev.strum.benchmarks.workload.Measurement;
import dev.strum.benchmarks.workload.Trial;
import java.io.BufferedReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The runs so far. A figure that needs a missing one is NaN. */
final class Results {
  private final Map<Trial, Map<Contender, List<Measurement>>> runs = new HashMap<>();

  void add(Trial trial, Contender engine, Measurement measurement) {
    runs.computeIfAbsent(trial, unused -> new EnumMap<>(Contender.class))
        .computeIfAbsent(engine, unused -> new ArrayList<>())
        .add(measurement);
  }

  /** Starts an engine and adds its runs. Returns whether it finished all of its trials. */
  boolean measure(Contender engine, List<String> command, List<Trial> trials, int repeats)
      throws IOException, InterruptedException {
    Process process =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    try (BufferedReader lines = process.inputReader(UTF_8)) {
      for (Trial trial : trials) {
        System.err.printf("%-7s%-14s%-13s", engine, trial.workload(), trial.variant());
        for (int i = 0; i < trial.workload().runs(repeats); i++) {
          String line = lines.readLine();
          if (line == null) {
            System.err.printf("%n%s failed with exit code %d%n", engine.title, process.waitFor());
            return false;
          }
          Measurement measurement = Measurement.decode(line);
          add(trial, engine, measurement);
          System.err.printf("%8.3f s", measurement.nanos() / 1e9);
        }
        System.err.printf(
            "%9s M rows/s%s%n",
            Markdown.figure(rate(trial, engine)), agree(trial) ? "" : "  CHECKSUMS DIFFER");
      }
    }
    return process.waitFor() == 0;
  }

  Map<Contender, List<Measurement>> of(Trial trial) {
    return runs.getOrDefault(trial, Map.of());
  }

  /** Million rows a second, in the median run. */
  double rate(Trial trial, Contender engine) {
    List<Long> nanos =
        of(trial).getOrDefault(engine, List.of()).stream().map(Measurement::nanos).toList();
    return nanos.isEmpty()
        ? Double.NaN
        : 1e3 * (double) trial.rows() / Quantiles.median().compute(nanos);
  }

  /** Strum's rate over a peer's. A wrong answer has no rate worth comparing. */
  double ratio(Trial trial, Contender peer) {
    return agree(trial) ? rate(trial, Contender.STRUM) / rate(trial, peer) : Double.NaN;
  }

  /** Whether every run of every engine gave the same answer. */
  boolean agree(Trial trial) {
    List<Checksum> checksums =
        of(trial).values().stream().flatMap(List::stream).map(Measurement::checksum).toList();
    return checksums.stream().allMatch(checksum -> checksum.agreesWith(checksums.get(0)));
  }
}
