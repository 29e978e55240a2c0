package dev.strum.columns.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strum.columns.Schema;
import dev.strum.columns.Type;
import dev.strum.columns.UserException;
import dev.strum.columns.Values;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class TextWriterTest {
  private static final Schema EVERY_TYPE =
      Reading.schema(
          "s STRING, b BOOLEAN, n BIGINT, f FLOAT, d DOUBLE, narrow DECIMAL(18,4), wide DECIMAL(38,20),"
              + " day DATE, t TIMESTAMP(6), =a \"b\" STRING");

  private static byte[] write(
      String format, Schema schema, List<? extends List<?>> rows, String... options)
      throws IOException {
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    TextWriter writer = TextWriter.open(format, schema, Reading.options(options), output);
    writer.write(Values.toBatch(schema.types(), rows));
    writer.finish();
    return output.toByteArray();
  }

  private static String column(String format, String declaration, Object... values)
      throws IOException {
    List<List<Object>> rows = Arrays.stream(values).map(value -> Arrays.asList(value)).toList();
    return new String(write(format, Reading.schema(declaration), rows), UTF_8);
  }

  @Test
  void csvKeepsFormulasFromRunning() throws IOException {
    assertThat(column("csv", "s STRING", "=1+1", "@a", "-2+3", "-2.5", "'=b", "it's", "a;=b"))
        .isEqualTo("s\n'=1+1\n'@a\n'-2+3\n-2.5\n''=b\nit's\n\"a;=b\"\n");
  }

  @Test
  void anEmptyResultHasItsHeader() throws IOException {
    assertThat(column("csv", "s STRING")).isEqualTo("s\n");
    assertThat(column("table", "s STRING")).isEqualTo("s\n-\n");
    assertThat(column("jsonl", "s STRING")).isEmpty();
  }

  @Test
  void jsonNumbersAreValidAndShort() throws IOException {
    assertThat(
            column(
                    "jsonl",
                    "v DOUBLE",
                    21.37,
                    -3.0,
                    Double.valueOf("2e23"),
                    1e-6,
                    -0.0,
                    Double.NaN,
                    -1 / 0.0,
                    null)
                .lines())
        .extracting(line -> line.substring("{\"v\":".length(), line.length() - 1))
        .containsExactly(
            "21.37", "-3.0", "2.0E23", "0.000001", "-0.0", "\"NaN\"", "\"-Infinity\"", "null");
    assertThat(column("jsonl", "v FLOAT", 0.1f)).isEqualTo("{\"v\":0.1}\n");
  }

  @Test
  void jsonTimesHaveTheColumnsPrecision() throws IOException {
    assertThat(column("jsonl", "t TIMESTAMP(3)", LocalDateTime.of(1969, 1, 2, 3, 4)))
        .isEqualTo("{\"t\":\"1969-01-02T03:04:00.000\"}\n");
  }

  @Test
  void jsonKeysAreDistinct() throws IOException {
    assertThat(write("jsonl", Reading.schema("a INT, a INT, a_2 INT"), List.of(List.of(1, 2, 3))))
        .asString(UTF_8)
        .isEqualTo("{\"a\":1,\"a_3\":2,\"a_2\":3}\n");
  }

  @Test
  void aTableIsAlignedAndWrittenBatchByBatch() throws IOException {
    Schema schema = Reading.schema("name STRING, n INT");
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    TextWriter writer = TextWriter.open("table", schema, Map.of(), output);
    writer.write(
        Values.toBatch(
            schema.types(), List.of(List.of("温度", 7), Arrays.asList("a\n\u001b", null))));
    writer.write(Values.toBatch(schema.types(), List.of(List.of("b", 10))));
    assertThat(output.toString(UTF_8))
        .isEqualTo(
            """
            name          n
            ---------  ----
            温度          7
            a\\n\\u001b  NULL
            b            10
            """);
  }

  @Test
  void refusesTextThatTheOptionsCannotHold() {
    Schema schema = Reading.schema("s STRING");
    assertThatThrownBy(() -> write("csv", schema, List.of(List.of("温")), "encoding", "latin1"))
        .isInstanceOf(UserException.class);
    assertThatThrownBy(
            () ->
                write(
                    "csv", schema, List.of(List.of("a,b")), "csv.disable-quote-character", "true"))
        .isInstanceOf(UserException.class);
  }

  /** The schema is all the columns, or the first alone, where a NULL leaves a line with nothing. */
  @Property(seed = "1", tries = 400)
  void whatIsWrittenReadsBack(
      @ForAll("rows") List<List<Object>> allColumns,
      @ForAll boolean narrow,
      @ForAll("settings") List<String> setting)
      throws IOException {
    int width = narrow ? 1 : EVERY_TYPE.size();
    Schema schema = new Schema(EVERY_TYPE.fields().subList(0, width));
    List<List<Object>> rows = allColumns.stream().map(row -> row.subList(0, width)).toList();
    String[] options = setting.subList(1, setting.size()).toArray(String[]::new);
    byte[] text = write(setting.get(0), schema, rows, options);
    Reading reading = Reading.of(setting.get(0), schema, new ByteArrayInputStream(text), options);
    assertThat(reading.faults()).isEmpty();
    assertThat(reading.values()).isEqualTo(rows);
  }

  @Provide
  Arbitrary<List<String>> settings() {
    return Arbitraries.of(
        List.of("csv"),
        List.of("csv", "csv.field-delimiter", " ", "csv.allow-comments", "true"),
        List.of(
            "csv", "csv.field-delimiter", "\\t", "csv.quote-character", "'", "encoding", "UTF-16"),
        List.of(
            "csv",
            "csv.decimal-separator",
            ",",
            "csv.null-literal",
            "none",
            "timezone",
            "Asia/Tokyo"),
        List.of(
            "csv",
            "csv.header",
            "false",
            "csv.field-delimiter",
            ";",
            "timestamp-format",
            "epoch-millis"),
        List.of("json"),
        List.of("json", "timestamp-format", "d MMM yyyy HH:mm:ss.SSSSSS", "timezone", "-03:30"));
  }

  @Provide
  Arbitrary<List<List<Object>>> rows() {
    List<Arbitrary<Object>> cells =
        EVERY_TYPE.types().stream().map(type -> values(type).injectNull(0.3).asGeneric()).toList();
    return Combinators.combine(cells).as(row -> row).list().ofMaxSize(8);
  }

  /** Every value but those that CSV reads as NULL: empty text and NaN. */
  private static Arbitrary<?> values(Type type) {
    return switch (type.kind()) {
      case BOOLEAN -> Arbitraries.of(true, false);
      case FLOAT ->
          Arbitraries.integers()
              .map(bits -> (double) Float.intBitsToFloat(bits))
              .filter(v -> !v.isNaN());
      case DOUBLE ->
          Arbitraries.oneOf(
              Arbitraries.longs().map(Double::longBitsToDouble).filter(value -> !value.isNaN()),
              Arbitraries.longs().between(-1L << 52, 1L << 52).map(micros -> micros / 1e6));
      case DECIMAL -> {
        BigInteger most = BigInteger.TEN.pow(type.precision()).subtract(BigInteger.ONE);
        yield Arbitraries.bigIntegers()
            .between(most.negate(), most)
            .map(digits -> new BigDecimal(digits, type.scale()));
      }
      case STRING ->
          Arbitraries.of(
                  "s", "é", "😀", " ", "\t", ",", ";", "\"", "'", "\n", "\r", "\\", "=", "-", "#",
                  "1", "NA", "\0")
              .list()
              .ofMinSize(1)
              .ofMaxSize(4)
              .map(parts -> String.join("", parts));
      case DATE -> Arbitraries.longs().between(-700_000, 2_000_000).map(LocalDate::ofEpochDay);
      case TIMESTAMP -> Arbitraries.longs().between(-1L << 51, 1L << 57).map(Values::toDateTime);
      default -> Arbitraries.longs();
    };
  }
}
