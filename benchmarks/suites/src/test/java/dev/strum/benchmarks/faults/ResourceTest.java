package dev.strum.benchmarks.faults;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ResourceTest {
  @Test
  void aWarmUpASawtoothAndASpikeAreFlat() {
    assertThat(isFlat(sample -> Math.min(sample, 30) * 10)).isTrue();
    assertThat(isFlat(sample -> 100 + sample % 10 * 20)).isTrue();
    assertThat(isFlat(sample -> sample == 110 ? 900 : 100)).isTrue();
  }

  @Test
  void aSlowLeakIsNotEvenUnderASawtooth() {
    assertThat(isFlat(sample -> 40 + sample * 0.1)).isFalse();
    assertThat(isFlat(sample -> 40 + sample * 0.2 + sample % 10 * 5)).isFalse();
  }

  private static boolean isFlat(IntToDoubleFunction megabytes) {
    var samples = IntStream.range(0, 120).mapToDouble(megabytes).boxed().toList();
    return Resource.HEAP.trend(samples).isFlat();
  }
}
