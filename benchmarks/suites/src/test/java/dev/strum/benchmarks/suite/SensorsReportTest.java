package dev.strum.benchmarks.suite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strum.benchmarks.workload.Checksum;
import dev.strum.benchmarks.workload.Measurement;
import dev.strum.benchmarks.workload.Trial;
import dev.strum.benchmarks.workload.Variant;
import dev.strum.benchmarks.workload.Workload;
import java.util.List;
import org.junit.jupiter.api.Test;

class SensorsReportTest {
  private static final Trial TRIAL = new Trial(Workload.TUMBLE, Variant.PLAIN, 12_000_000);
  private static final Checksum RIGHT = new Checksum(1, 2, 3);

  private final Results results = new Results();

  @Test
  void judgesMediansAndLeavesOpenWhatDidNotRun() {
    add(Contender.STRUM, RIGHT, 900, 100, 200);
    add(Contender.FLINK, RIGHT, 4000);
    add(Contender.JET, RIGHT, 600);

    assertThat(report())
        .contains("| tumble | plain | 12,000,000 | 60 | 3 | 20 | 20 | 3 |  |  |")
        .contains("| tumble: 10 × Flink | 20 | met |")
        .contains("| tumble: 4 × Jet | 3 | **missed** |")
        .contains("| every variant of tumble: 5 × Flink |  | not measured |")
        .contains("All checksums agree");
  }

  @Test
  void aWrongAnswerMeetsNoTarget() {
    add(Contender.STRUM, RIGHT, 100);
    add(Contender.STRUM, new Checksum(1, 7, 3), 100);
    add(Contender.FLINK, RIGHT, 4000);

    assertThat(results.agree(TRIAL)).isFalse();
    assertThat(report()).contains("Checksums differ", "digest=7").doesNotContain("| met |");
  }

  private void add(Contender engine, Checksum checksum, long... runsInMillis) {
    for (long millis : runsInMillis) {
      results.add(TRIAL, engine, new Measurement(1_000_000 * millis, checksum));
    }
  }

  private String report() {
    return new SensorsReport(List.of(TRIAL), results).markdown();
  }
}
