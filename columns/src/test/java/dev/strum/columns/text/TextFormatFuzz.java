package dev.strum.columns.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.api.FuzzedDataProvider;
import com.code_intelligence.jazzer.junit.FuzzTest;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.strum.columns.Batch;
import dev.strum.columns.Schema;
import dev.strum.columns.Type;
import dev.strum.columns.UserException;
import dev.strum.columns.Values;
import dev.strum.columns.expression.Domains;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;

class TextFormatFuzz {
  private static final List<Type> TYPES =
      List.of(
          Type.STRING,
          Type.BOOLEAN,
          Type.TINYINT,
          Type.BIGINT,
          Type.FLOAT,
          Type.DOUBLE,
          Type.decimal(9, 2),
          Type.decimal(38, 10),
          Type.DATE,
          Type.timeOfDay(3),
          Type.timestamp(6),
          Type.BYTES,
          Type.array(Type.INT),
          Type.map(Type.STRING, Type.array(Type.DOUBLE)));

  private static final List<String> CELLS =
      List.of("", "1", "-12.5e3", "true", "2027-01-31 12:00:00", "1700000000", "[1]", "{\"a\":[]}");

  private static final JsonFactory JACKSON = new JsonFactory();

  @FuzzTest
  void csv(FuzzedDataProvider data) throws IOException {
    checkAnyInput("csv", "k,v\na,%s\n%s", data);
  }

  @FuzzTest
  void json(FuzzedDataProvider data) throws IOException {
    checkAnyInput("json", "{\"k\":\"a\",\"v\":null}\n{\"k\":\"a\",\"v\":%s}\n%s", data);
  }

  @FuzzTest
  void lineProtocol(FuzzedDataProvider data) throws IOException {
    checkAnyInput("line-protocol", "m,k=a v=%s\n%s", data);
  }

  /** Numbers read as the JDK reads them. */
  @FuzzTest
  void numbers(FuzzedDataProvider data) {
    checkNumber(
        data.pickValue(List.of("", "-", "+"))
            + digits(data, 40)
            + (data.consumeBoolean() ? "." + digits(data, 40) : "")
            + (data.consumeBoolean() ? data.pickValue(List.of("e", "E-")) + digits(data, 3) : ""));
  }

  /** Text reads as Jackson reads it, and comes back as it was written in every format. */
  @FuzzTest
  void texts(FuzzedDataProvider data) throws IOException {
    String text = new String(data.consumeRemainingAsBytes(), UTF_8);
    checkJsonString('"' + text + '"');
    if (!text.isEmpty()) {
      checkWrittenText(text);
    }
  }

  /** It is refused or gives values of its columns' types, and the same however it arrives. */
  private static void checkAnyInput(String format, String template, FuzzedDataProvider data)
      throws IOException {
    Schema schema =
        new Schema(
            List.of(
                new Schema.Field("k", Type.STRING), new Schema.Field("v", data.pickValue(TYPES))));
    long seed = data.consumeByte();
    String head = template.formatted(data.pickValue(CELLS) + data.consumeString(30), "");
    byte[] rest = data.consumeRemainingAsBytes();
    byte[] input = com.google.common.primitives.Bytes.concat(head.getBytes(UTF_8), rest);

    checkDomains(format, schema, input);
    checkDomains(format, schema, rest);
    assertThat(outcome(format, schema, Reading.trickle(input, seed)))
        .as("%s from %s", schema, new String(input, UTF_8))
        .isEqualTo(outcome(format, schema, new ByteArrayInputStream(input)));
  }

  private static void checkDomains(String format, Schema schema, byte[] input) throws IOException {
    try {
      ChunkReader reader = TextFormat.of(format, schema, Map.of()).open(input, "in");
      for (Chunk chunk; (chunk = reader.next()) != null; ) {
        Batch batch = chunk.parse(bad -> assertThat(bad.message()).isNotBlank()).batch();
        for (int column = 0; column < schema.size(); column++) {
          assertThat(Domains.fault(batch.column(column), schema.field(column).type()))
              .as("%s from %s", schema, new String(input, UTF_8))
              .isEmpty();
        }
      }
    } catch (UserException refused) {
      assertThat(refused.getMessage()).isNotBlank();
    }
  }

  private static Object outcome(String format, Schema schema, InputStream input) {
    try {
      Reading reading = Reading.of(format, schema, input);
      return List.of(reading.values(), reading.lines(), reading.faults().size());
    } catch (UserException refused) {
      return "refused";
    }
  }

  private static String digits(FuzzedDataProvider data, int most) {
    StringBuilder digits = new StringBuilder();
    for (int count = data.consumeInt(1, most); count > 0; count--) {
      digits.append(data.consumeInt(0, 9));
    }
    return digits.toString();
  }

  private static void checkNumber(String text) {
    BigDecimal exact = new BigDecimal(text);
    BigDecimal rounded = exact.setScale(10, RoundingMode.HALF_UP);
    boolean isLong =
        exact.stripTrailingZeros().scale() <= 0 && exact.toBigInteger().bitLength() < Long.SIZE;
    assertThat(cell("DOUBLE", text))
        .as(text)
        .isEqualTo(Optional.of(Double.parseDouble(text)).filter(Double::isFinite));
    assertThat(cell("BIGINT", text))
        .as(text)
        .isEqualTo(Optional.of(exact.longValue()).filter(any -> isLong));
    assertThat(cell("DECIMAL(38,10)", text))
        .as(text)
        .isEqualTo(Optional.of(rounded).filter(any -> rounded.precision() <= 38));
  }

  private static Optional<Object> cell(String type, String text) {
    return Reading.of("csv", "v " + type, "v\n" + text + "\n").values().stream()
        .map(row -> row.get(0))
        .findAny();
  }

  /** The second record has the shape of the first, and so takes the quick way. */
  private static void checkJsonString(String literal) {
    String expected;
    try (JsonParser parser = JACKSON.createParser(literal)) {
      parser.nextToken();
      expected = parser.getText();
      JsonToken more = parser.nextToken();
      if (more != null || !UTF_8.newEncoder().canEncode(expected)) {
        return;
      }
    } catch (IOException invalid) {
      return;
    }
    assertThat(Reading.of("json", "k STRING", ("{\"k\":" + literal + "}\n").repeat(2)).values())
        .as(literal)
        .containsExactly(List.of(expected), List.of(expected));
  }

  private static void checkWrittenText(String text) throws IOException {
    Schema schema = Reading.schema("k STRING, v BIGINT");
    List<List<Object>> rows = List.of(Arrays.asList(text, 1L), Arrays.asList(text, 2L));
    for (String format : List.of("csv", "json")) {
      var written = new ByteArrayOutputStream();
      TextWriter.open(format, schema, Map.of(), written)
          .write(Values.toBatch(schema.types(), rows));
      assertThat(
              Reading.of(format, schema, new ByteArrayInputStream(written.toByteArray())).values())
          .as(written.toString(UTF_8))
          .isEqualTo(rows);
    }
    String lines = "m k=\"%1$s\",v=1i\nm k=\"%1$s\",v=2i\n";
    String escaped = text.replace("\\", "\\\\").replace("\"", "\\\"");
    assertThat(Reading.of("line-protocol", "k STRING, v BIGINT", lines.formatted(escaped)).values())
        .as(escaped)
        .isEqualTo(rows);
  }
}
