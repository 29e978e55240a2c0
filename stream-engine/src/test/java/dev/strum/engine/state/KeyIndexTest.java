package dev.strum.engine.state;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strum.columns.Column;
import dev.strum.columns.DoubleColumn;
import dev.strum.columns.LongColumn;
import dev.strum.columns.Type;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class KeyIndexTest {
  @Test
  void keysWithTheSameTagStayApart() {
    int size = 300_000;
    List<Column> keys = List.of(LongColumn.of(LongStream.range(0, size).toArray()));
    List<Column> others = List.of(LongColumn.of(LongStream.range(-size, 0).toArray()));
    assertThat(Arrays.stream(KeyHash.fold(keys, size)).mapToInt(KeyIndex::tag).distinct().count())
        .as("some tags collide")
        .isLessThan(size);

    KeyIndex index = new KeyIndex(List.of(Type.BIGINT), 0);
    int[] numbers = index.add(keys, size);

    assertThat(index.size()).isEqualTo(size);
    assertThat(
            Arrays.equals(
                index.keys().gather(numbers).longs(0), ((LongColumn) keys.get(0)).values()))
        .isTrue();
    assertThat(Arrays.equals(index.find(keys, size), numbers)).isTrue();
    assertThat(Arrays.equals(index.add(keys, size), numbers)).isTrue();
    assertThat(Arrays.stream(index.find(others, size)).distinct()).containsExactly(KeyIndex.ABSENT);
  }

  @Test
  void zerosAreOneKeyAndSoAreNansAndNulls() {
    double otherNan = Double.longBitsToDouble(-1);
    double[] values = {0.0, -0.0, Double.NaN, otherNan, 1, 2};
    boolean[] nulls = {false, false, false, false, true, true};

    int[] numbers =
        new KeyIndex(List.of(Type.DOUBLE), 0).add(List.of(new DoubleColumn(values, 6, nulls)), 6);

    assertThat(numbers).containsExactly(0, 0, 1, 1, 2, 2);
  }
}
