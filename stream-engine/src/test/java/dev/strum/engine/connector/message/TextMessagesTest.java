package dev.strum.engine.connector.message;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TextMessagesTest {
  private static final List<String> JSON =
      Arrays.asList(
          "{\"n\":1}",
          "{\"n\":2,\"s\":\"a\"}\n",
          "{\"s\":{}",
          "{\"n\":3}}",
          "{\"n\":4}\n{\"n\":5}",
          "{\n\"n\":6}",
          "{\"n\":7}{\"n\":8}",
          "[{\"n\":9},{\"n\":\"x\"}]",
          "{\"s\":\"}",
          "{\"}",
          "{}",
          "{\"s\":[{}",
          "\n",
          "",
          null,
          "\uFEFF{\"n\":10}",
          "nonsense");
  private static final List<String> CSV =
      Arrays.asList(
          "1,a",
          "2,\"b\nc\"",
          "3,\"d",
          "e\"",
          "n,s",
          "4,f\n5,g",
          "11,longer é\n12,than a word",
          "13,é",
          "6,h\r\n",
          "7",
          "x,y",
          "8;i",
          ",",
          " ",
          "\n",
          "",
          null,
          "\uFEFF14,marked",
          "sep=;",
          "15,'=1",
          "9,j\r10,k");

  @ParameterizedTest
  @ValueSource(strings = {"json", "csv"})
  void aMessageIsReadAlikeWhateverIsBesideIt(String format) {
    List<String> kinds = format.equals("json") ? JSON : CSV;
    Random random = new Random(8);
    Letters together =
        new Letters("n INT, s STRING, size INT METADATA", "'format' = '" + format + "'");
    Letters alone =
        new Letters("n INT, s STRING, size INT METADATA", "'format' = '" + format + "'");
    for (int round = 0; round < 300; round++) {
      String[] messages =
          random
              .ints(random.nextInt(2, 6), -4, kinds.size())
              .mapToObj(i -> kinds.get(Math.max(i, 0)))
              .toArray(String[]::new);
      assertThat(together.read(messages))
          .as(Arrays.toString(messages))
          .isEqualTo(
              Stream.of(messages)
                  .flatMap(message -> alone.read(new String[] {message}).stream())
                  .toList());
      assertThat(together.bad).as(Arrays.toString(messages)).isEqualTo(alone.bad);
    }
    assertThat(together.bad).isNotEmpty();
  }

  @Test
  void aBadKeyOrTimeCostsItsOwnMessage() {
    Letters letters =
        new Letters(
            "id INT, ts TIMESTAMP(0), WATERMARK FOR ts AS ts",
            "'format' = 'json', 'key.format' = 'csv', 'key.fields' = 'id', 'value.fields-include' = 'EXCEPT_KEY'");
    byte[] good = Letters.bytes("{\"ts\":\"2026-03-01 12:00:00\"}");
    assertThat(
            letters.open(
                List.of(
                    new Letters.Letter(Letters.bytes("x"), good),
                    new Letters.Letter(Letters.bytes("1"), Letters.bytes("{}")),
                    new Letters.Letter(null, good),
                    new Letters.Letter(Letters.bytes("2"), good))))
        .containsExactly("[null, 2026-03-01T12:00]", "[2, 2026-03-01T12:00]");
    assertThat(letters.bad)
        .map(BadMessage::reason)
        .satisfiesExactly(
            reason -> assertThat(reason).startsWith("letter: in its key, column id"),
            reason -> assertThat(reason).endsWith("the event time is NULL"));
  }

  @Test
  void aMessageOfManyBadRowsIsQuotedOnce() {
    Letters letters = new Letters("ts TIMESTAMP(0), WATERMARK FOR ts AS ts", "'format' = 'json'");
    String message = "{\"time\":1}\n".repeat(1000);
    assertThat(letters.read(message)).isEmpty();
    assertThat(letters.bad).hasSize(1000);
    assertThat(letters.bad.get(0).text()).isEqualTo(message);
    assertThat(letters.bad.stream().mapToInt(bad -> bad.text().length()).sum())
        .isEqualTo(message.length());
  }

  @Test
  void metadataThatItsColumnCannotHoldCostsItsOwnMessage() {
    Letters letters = new Letters("s STRING, size TINYINT METADATA", "'format' = 'csv'");
    assertThat(letters.read("a", "b".repeat(200), null, "c\nd"))
        .containsExactly("[a, 1]", "[c, 3]", "[d, 3]");
    assertThat(letters.bad)
        .containsExactly(new BadMessage("b".repeat(200), "letter: column size: 200 is no TINYINT"));
  }

  @Test
  void aRowIsWrittenAlikeWhateverIsBesideIt() {
    Letters letters = new Letters("s STRING", "'format' = 'csv'");
    assertThat(letters.write(List.of("a\nb"), List.of("c")).get(1))
        .isEqualTo(letters.write(List.of("c")).get(0));
  }

  @Test
  void aRowWithALineBreakIsStillOneMessage() {
    Letters letters = new Letters("n INT, s STRING", "'format' = 'csv'");
    assertThat(letters.read(letters.write(List.of(1, "a\nb"), List.of(2, "c"))))
        .containsExactly("[1, a\nb]", "[2, c]");
  }
}
