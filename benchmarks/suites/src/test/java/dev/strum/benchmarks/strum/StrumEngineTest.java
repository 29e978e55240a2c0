package dev.strum.benchmarks.strum;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strum.benchmarks.workload.Checksum;
import dev.strum.benchmarks.workload.Reference;
import dev.strum.benchmarks.workload.Trial;
import dev.strum.benchmarks.workload.Variant;
import dev.strum.benchmarks.workload.Workload;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class StrumEngineTest {
  static Stream<Trial> trials() {
    return Workload.sensors().stream()
        .flatMap(
            workload ->
                Arrays.stream(Variant.values())
                    .map(variant -> new Trial(workload, variant, 50_000)));
  }

  @ParameterizedTest
  @MethodSource("trials")
  void answersAsAPlainComputationDoes(Trial trial, @TempDir Path folder) throws Exception {
    if (trial.workload().readsFile()) {
      trial.text().write(trial.file(folder), false);
    }
    Checksum expected = Reference.of(trial);

    Checksum actual = new StrumEngine().load(trial, folder).call().checksum();

    assertThat(expected.rows()).isPositive();
    assertThat(actual).matches(expected::agreesWith, "agrees with " + expected);
  }
}
