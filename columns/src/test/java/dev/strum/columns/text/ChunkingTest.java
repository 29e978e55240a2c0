package dev.strum.columns.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strum.columns.Batch;
import dev.strum.columns.Schema;
import dev.strum.columns.UserException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChunkingTest {
  private static final Schema SCHEMA = Reading.schema("k STRING, v INT");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          csv  | UTF-8  | k,v\\na,1\\n
          csv  | UTF-8  | Title\\rk;v\\r;C\\ra;1\\r
          csv  | UTF-8  | a 1\\n
          csv  | UTF-8  | a,\\n
          csv  | UTF-16 | k,v\\na,1\\n
          json | UTF-8  | {"k":"a"}
          json | UTF-8  | [{"k":"a"}
          """)
  void aLiveInputsFirstRowComesOutWithoutWaiting(String format, String encoding, String text)
      throws IOException {
    InputStream input =
        Reading.thenSilence(text.translateEscapes().getBytes(Charset.forName(encoding)));
    TextFormat reader = TextFormat.of(format, SCHEMA, Map.of());
    assertThat(reader.open(input, "in").next().parse(reader::reject).batch().size()).isEqualTo(1);
  }

  @Test
  void aDemandedHeaderIsWaitedFor() {
    byte[] text = "Elevation,120\nv,k\n1,a\n".getBytes(UTF_8);
    assertThat(Reading.of("csv", SCHEMA, Reading.trickle(text, 1), "csv.header", "true").rows())
        .containsExactly("a|1");
  }

  @Test
  void chunksStandAloneAndKnowTheirLines() throws IOException {
    StringBuilder text = new StringBuilder("k,v\n");
    for (int line = 2; line < 100_002; line += 2) {
      text.append("\"two\nlines\",").append(line).append('\n');
    }
    TextFormat format = TextFormat.of("csv", SCHEMA, Map.of());
    ChunkReader reader =
        format.open(new ByteArrayInputStream(text.toString().getBytes(UTF_8)), "in");
    List<Chunk> chunks = new ArrayList<>();
    for (Chunk chunk; (chunk = reader.next()) != null; ) {
      chunks.add(chunk);
    }
    List<Rows> parsed = chunks.parallelStream().map(chunk -> chunk.parse(format::reject)).toList();
    assertThat(parsed.stream().mapToInt(rows -> rows.batch().size()).sum()).isEqualTo(50_000);
    for (Rows rows : parsed) {
      int last = rows.batch().size() - 1;
      assertThat(last).isLessThan(Batch.TARGET_ROWS);
      assertThat(rows.line(last)).isEqualTo(rows.batch().longs(1)[last]);
    }
  }

  @Test
  void aBadRowStopsTheReadingUnlessIgnored() {
    BadRow row = new BadRow("log.csv", 4, "a,warm", "too warm");
    assertThatThrownBy(() -> TextFormat.of("csv", SCHEMA, Map.of()).reject(row))
        .hasMessageContainingAll("log.csv, line 4: too warm", "csv.ignore-parse-errors");
    TextFormat.of("csv", SCHEMA, Map.of("csv.ignore-parse-errors", "true")).reject(row);
  }

  @Provide
  Arbitrary<String> csv() {
    return jumble(
        "a,1\n",
        "b,2\r\n",
        "\"x\ny\",3\n",
        "\"",
        "\"\"",
        ",",
        "\n",
        "\r",
        "#",
        " ",
        "é",
        "4",
        "k,v\n");
  }

  @Provide
  Arbitrary<String> json() {
    Arbitrary<String> record =
        jumble("0", "1", "-", ".5", "e", "\"", "\"a\"", "\\", "é", "null", "true", " ", "\t")
            .map(
                value ->
                    "{\"k\":\"a\",\"v\":1}\n{\"k\":"
                        + value.substring(0, value.length() % 7)
                        + ",\"v\":2}\n");
    return Arbitraries.oneOf(
            record, jumble("{", "}", "[", "]", "\"k\":", "\"", "\\", ",", "\n", "1", "{\"v\":3}"))
        .list()
        .ofMaxSize(6)
        .map(parts -> String.join("", parts));
  }

  /** Spaces around the header's names turn off the quick splitting, and these cells have none. */
  @Property(seed = "1")
  void regularRecordsSplitAsAnyOthersDo(@ForAll("csv") String text) {
    String rows = "a,1\n" + text.replace(" ", "'").replace("k", "=");
    assertThat(Reading.of("csv", "k STRING, v INT", "k,v\n" + rows))
        .isEqualTo(Reading.of("csv", "k STRING, v INT", "k, v\n" + rows));
  }

  @Property(seed = "1")
  void csvReadsTheSameHoweverItArrives(@ForAll("csv") String text, @ForAll long seed) {
    assertSameHoweverItArrives("csv", "k,v\n" + text, seed);
  }

  /** In a trickle nearly every record meets the parser; whole, most meet the shape before them. */
  @Property(seed = "1")
  void jsonReadsTheSameHoweverItArrives(@ForAll("json") String text, @ForAll long seed) {
    assertSameHoweverItArrives("json", text, seed);
  }

  private static Arbitrary<String> jumble(String... pieces) {
    return Arbitraries.of(pieces).list().ofMaxSize(30).map(parts -> String.join("", parts));
  }

  private static void assertSameHoweverItArrives(String format, String text, long seed) {
    byte[] bytes = text.getBytes(UTF_8);
    assertThat(outcome(format, Reading.trickle(bytes, seed)))
        .isEqualTo(outcome(format, new ByteArrayInputStream(bytes)));
  }

  private static Object outcome(String format, InputStream input) {
    try {
      return Reading.of(format, SCHEMA, input, "csv.allow-comments", "true");
    } catch (UserException e) {
      return e.getMessage();
    }
  }
}
