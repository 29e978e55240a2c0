package dev.strum.ring;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BeatTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "on time,                   7000, 1000",
    "late,                      7300,  700",
    "early,                     6999, 1001",
    "by a clock before 1970,   -7700,  700"
  })
  void waitsForTheNextBeatButNotTheSameOneTwice(String claim, long nowMillis, long waitMillis) {
    assertThat(Beat.untilNext(Duration.ofSeconds(1), nowMillis * 1000)).hasMillis(waitMillis);
  }
}
