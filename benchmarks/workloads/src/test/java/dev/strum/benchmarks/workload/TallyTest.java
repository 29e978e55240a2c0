package dev.strum.benchmarks.workload;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class TallyTest {
  private record Row(String name, long micros, double low, double high) {}

  private static final long NOW = 1_767_225_600_000_000L;
  private static final Row FIRST = new Row("a1", NOW, 1.5, 2.5);
  private static final Row SECOND = new Row("b2", NOW + 1000, 3.5, 4.5);
  private static final Checksum BOTH = checksum(FIRST, SECOND);

  @Test
  void ignoresOrderAndHowRowsAreShared() {
    assertThat(BOTH.agreesWith(checksum(SECOND, FIRST))).isTrue();
    assertThat(BOTH.agreesWith(checksum(SECOND).plus(checksum(FIRST)))).isTrue();
  }

  @Test
  void allowsRounding() {
    assertThat(BOTH.agreesWith(checksum(new Row("a1", NOW, 1.5 + 1e-13, 2.5), SECOND))).isTrue();
  }

  static Stream<Checksum> wrongResults() {
    return Stream.of(
        checksum(FIRST),
        checksum(FIRST, SECOND, SECOND),
        checksum(new Row("1a", NOW, 1.5, 2.5), SECOND),
        checksum(new Row("a1", NOW + 1, 1.5, 2.5), SECOND),
        checksum(new Row("a1", NOW, 1.500001, 2.5), SECOND),
        checksum(new Row("a1", NOW, 2.5, 1.5), SECOND),
        checksum(new Row("a1", NOW, Tally.NULL, 2.5), SECOND),
        checksum(new Row("a1", NOW, Double.NaN, 2.5), SECOND),
        checksum(new Row("b2", NOW, 1.5, 2.5), new Row("a1", NOW + 1000, 3.5, 4.5)),
        checksum(new Row("a1", NOW, 3.5, 4.5), new Row("b2", NOW + 1000, 1.5, 2.5)));
  }

  @ParameterizedTest
  @MethodSource("wrongResults")
  void noticesAChangedRow(Checksum wrong) {
    assertThat(BOTH.agreesWith(wrong)).isFalse();
  }

  private static Checksum checksum(Row... rows) {
    Tally tally = new Tally();
    for (Row row : rows) {
      byte[] name = row.name.getBytes(UTF_8);
      tally.add(
          Tally.foldExact(Tally.foldText(0, name, 0, name.length), row.micros),
          Tally.foldApproximate(row.low, row.high));
    }
    return tally.checksum();
  }
}
