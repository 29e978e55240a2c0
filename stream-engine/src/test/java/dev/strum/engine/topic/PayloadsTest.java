package dev.strum.engine.topic;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import com.google.protobuf.ByteString;
import dev.strum.columns.Schema;
import dev.strum.columns.Type;
import dev.strum.columns.Values;
import dev.strum.columns.text.BadRow;
import dev.strum.engine.harness.StreamTables;
import dev.strum.pubsub.Event;
import dev.strum.ring.simulation.Seeds;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PayloadsTest {
  private static final Schema NUMBER = Schema.of(new Schema.Field("a", Type.INT));
  private static final Schema TEXT = Schema.of(new Schema.Field("a", Type.STRING));
  private static final Schema READING =
      Schema.of(new Schema.Field("name", Type.STRING), new Schema.Field("a", Type.DOUBLE));

  /** Good ones, and those that would run into a neighbour if they could. */
  private static final List<String> PAYLOADS =
      List.of(
          "{\"a\":1}",
          "{\"b\":2,\"a\":2}",
          "3",
          "-4",
          "{}",
          "{\"b\":{}",
          "{\"b\":[{}",
          "{\"a\":5}]}",
          "{\"a\":6} [{\"a\":7}",
          "{\"a\":8}\n{\"a\":9}",
          "{\"a\":1}{\"a\":2}",
          "{\"b\":\"}",
          "1 [2",
          "{\"a\":\n1}",
          "1\n\n2",
          "",
          "[]",
          "{\"a\":\"x\"}");

  @Test
  void messagesThatAreReadTogetherGiveWhatEachWouldAlone() {
    assertTogetherIsAsAlone(NUMBER, "json", PAYLOADS);
    assertTogetherIsAsAlone(
        READING,
        "csv",
        List.of(
            "x,1",
            "y z,2.5",
            ",3",
            "x,",
            "x 1,5",
            "name,a",
            "a,name",
            "x;1,5",
            "x, 1",
            " x,1",
            "x 1",
            "x,1,2",
            "x,1 2",
            "\"x,1",
            "x\",1",
            "x,1\ny,2",
            "x,1\n",
            ",",
            "#x,1",
            "sep=,",
            "\uFEFFx,1",
            "x,NA",
            "x,hot",
            "x\t1",
            "x,1\r",
            "x ,1 "));
    assertTogetherIsAsAlone(
        READING,
        "line-protocol",
        List.of(
            "m a=1",
            "m,name=x a=2",
            "m a=3i 1700000000",
            "m b=1",
            "m name=\"y\"",
            "n a=1",
            "m a=",
            "m name=\"x",
            "y\",a=1",
            "# m a=1",
            "m a=1\nm a=2",
            "m a=1\n",
            "m\\",
            "\uFEFFm a=1"));
  }

  /** The first five of the choices are the most common. */
  private static void assertTogetherIsAsAlone(Schema schema, String format, List<String> choices) {
    Map<String, String> options = Map.of("format", format);
    Map<String, String> alone = Maps.toMap(choices, one -> read(schema, options, one).get(0));
    Seeds.forEach(
        2000,
        seed -> {
          Random random = new Random(seed * 7919);
          List<String> payloads =
              Stream.generate(
                      () -> choices.get(random.nextInt(random.nextBoolean() ? 5 : choices.size())))
                  .limit(2 + random.nextInt(3))
                  .toList();

          assertThat(read(schema, options, payloads.toArray(String[]::new)))
              .as("%s", payloads)
              .isEqualTo(payloads.stream().map(alone::get).toList());
        });
  }

  @Test
  void aBareWordFillsATextColumn() {
    assertThat(
            read(
                TEXT,
                Map.of(),
                "ON",
                "21.5",
                "a \\ \"b\"\r\n",
                "\"quoted\"",
                "null",
                "{\"a\":\"x\"}"))
        .containsExactly(
            "[[ON]] []",
            "[[21.5]] []",
            "[[a \\ \"b\"]] []",
            "[[quoted]] []",
            "[[null]] []",
            "[[x]] []");
  }

  @Test
  void theStreamsFormatIsUsed() {
    assertThat(read(NUMBER, Map.of("format", "csv"), "1", "a\n2\n3"))
        .containsExactly("[[1]] []", "[[2], [3]] []");
  }

  @Test
  void whatIsUnreadableAsAWholeIsOneBadRow() {
    assertThat(read(NUMBER, Map.of(), "{\"a\":1}\n" + "{\"b\":".repeat(600)).get(0))
        .isEqualTo("[] [message on t, line 1: JSON is nested deeper than the limit of 500]");
    assertThat(read(NUMBER, Map.of(), "x\n".repeat(200_000)).get(0))
        .startsWith("[] [")
        .containsOnlyOnce("over the limit of 100000 bad rows");
  }

  /** Each delivery's rows and faults. */
  private static List<String> read(Schema schema, Map<String, String> options, String... payloads) {
    List<String> deliveries = new ArrayList<>();
    new Payloads(StreamTables.declare("s", schema, Optional.empty(), options))
        .read(
            Stream.of(payloads)
                .map(text -> Event.of("t", ByteString.copyFromUtf8(text), 1))
                .toList(),
            messages ->
                deliveries.addAll(
                    Values.toRows(schema.types(), messages.rows()).stream()
                        .map(row -> List.of(row) + " []")
                        .toList()),
            delivery ->
                deliveries.add(
                    Values.toRows(schema.types(), delivery.rows())
                        + " "
                        + delivery.badRows().stream().map(BadRow::message).toList()));
    return deliveries;
  }
}
