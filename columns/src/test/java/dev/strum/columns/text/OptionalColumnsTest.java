package dev.strum.columns.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OptionalColumnsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          v,k/1,a/2,b               | [[a, 1, null, null], [b, 2, null, null]]
          z,other,v,k/7,x,1,a       | [[a, 1, null, 7]]
          "k","v"/"1","a",5         | [[a, 5, null, null]]
          k;v/name;kg/a;1           | [[a, 1, null, null]]
          a,1/b,2,3/c,4,5,6,ignored | [[a, 1, null, null], [b, 2, 3, null], [c, 4, 5, 6]]
          a,1,2,3/b,2               | [[a, 1, 2, 3], [b, 2, null, null]]
          a  1/b  2                 | [[a, 1, null, null], [b, 2, null, null]]
          """)
  void csvMayLackTheLastColumns(String lines, String rows) {
    Reading reading = read(lines.replace('/', '\n'));
    assertThat(reading.faults()).isEmpty();
    assertThat(reading.values()).hasToString(rows);
  }

  @Test
  void theOthersAreStillRequired() {
    assertThatThrownBy(() -> read("k,y\na,1")).hasMessageContaining("the header lacks \"v\"\n");
    assertThat(read("a,1\nb").faults()).hasSize(1);
  }

  @Test
  void aBareValueFillsTheOnlyRequiredColumn() {
    assertThat(Reading.of("json", "v INT, y INT", "5", "optional-columns", "1").values())
        .hasToString("[[5, null]]");
  }

  private static Reading read(String text) {
    return Reading.of("csv", "k STRING, v INT, y INT, z INT", text, "optional-columns", "2");
  }
}
