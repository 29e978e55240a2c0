package dev.strum.engine.connector.message;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.protobuf.DescriptorProtos;
import com.google.protobuf.DescriptorProtos.FieldDescriptorProto;
import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.DescriptorProtos.FileDescriptorSet;
import com.google.protobuf.TextFormat;
import com.sun.net.httpserver.HttpServer;
import dev.strum.columns.Blob;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.io.DecoderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BinaryMessagesTest {
  private static final String COLUMNS =
      "id INT NOT NULL, name STRING, price DECIMAL(6, 2), ts TIMESTAMP(3), `day` DATE, tags MAP<STRING, BIGINT>, place ROW<x DOUBLE, levels ARRAY<FLOAT>, shift TIME(0), blob BYTES>";
  private static final List<?> ROW =
      List.of(
          7,
          "pump",
          new BigDecimal("12.50"),
          LocalDateTime.parse("2026-03-01T12:00:00.5"),
          LocalDate.parse("2026-03-01"),
          List.of(List.of("a", 1L), List.of("b", 2L)),
          List.of(0.5, List.of(1.5), LocalTime.NOON, Blob.ofHex("00ff")));
  private static final String READING =
      """
      {"type": "record", "name": "Reading", "fields": [{"name": "extra", "type": "bytes", "default": ""},
        {"name": "Id", "type": "long"}, {"name": "state", "type": {"type": "enum", "name": "State", "symbols": ["OK", "HOT"]}}]}
      """;

  @Test
  void avroIsWrittenAsAvrosOwnReaderReadsItAndComesBack() throws IOException {
    Letters letters = new Letters(COLUMNS, "'format' = 'avro'");
    List<byte[]> payloads =
        letters.write(ROW, Arrays.asList(8, null, null, null, null, null, null));

    Schema schema = AvroSchemas.of(letters.envelope.value.payload());
    GenericRecord record =
        new GenericDatumReader<GenericRecord>(schema)
            .read(null, DecoderFactory.get().binaryDecoder(payloads.get(0), null));
    assertThat(record.toString())
        .contains("\"id\": 7, \"name\": \"pump\"", "\"ts\": 1772366400500", "\"levels\": [1.5]");
    assertThat(letters.read(payloads))
        .containsExactly(ROW.toString(), "[8, null, null, null, null, null, null]");
  }

  @Test
  void avroOfAnotherSchemaIsMatchedByName() {
    Letters letters =
        new Letters(
            "state STRING, id TINYINT, more INT",
            "'format' = 'avro', 'avro.schema' = '" + READING + "'");
    assertThat(letters.read(List.of(new byte[] {2, 9, 6, 2}, new byte[] {0, -48, 15, 0})))
        .containsExactly("[HOT, 3, null]");
    assertThat(letters.bad)
        .containsExactly(new BadMessage("0x00d00f00", "letter: column id: 1000 is no TINYINT"));
    assertThatThrownBy(letters.envelope::checkWritable)
        .hasMessageContaining("no field that holds more INT");
  }

  @Test
  void ofTwoFieldsThatDifferInCaseTheOneSpeltLikeTheColumnCounts(@TempDir Path folder)
      throws IOException {
    String schema =
        """
        {"type": "record", "name": "r", "fields": [{"name": "T", "type": "int"},
          {"name": "t", "type": "long", "default": 0}]}""";
    Letters avro = new Letters("T INT", "'format' = 'avro', 'avro.schema' = '" + schema + "'");
    assertThat(avro.read(List.of(new byte[] {2, 4}))).containsExactly("[1]");
    assertThat(avro.write(List.of(1))).containsExactly(new byte[] {2, 0});

    var file = FileDescriptorProto.newBuilder().setName("twins.proto");
    var twins = file.addMessageTypeBuilder().setName("Twins");
    twins.addFieldBuilder().setName("T").setNumber(1).setType(FieldDescriptorProto.Type.TYPE_INT32);
    twins.addFieldBuilder().setName("t").setNumber(2).setType(FieldDescriptorProto.Type.TYPE_INT64);
    Letters protobuf = protobuf(folder, "T INT", file.build(), "Twins");
    assertThat(protobuf.read(List.of(new byte[] {8, 1, 16, 2}))).containsExactly("[1]");
    assertThat(protobuf.write(List.of(1))).containsExactly(new byte[] {8, 1});
  }

  @Test
  void anArrayOfFixedValuesMayFillItsPayload() {
    String schema =
        """
        {"type": "record", "name": "r", "fields": [{"name": "levels", "type": {"type": "array", "items":
          {"type": "fixed", "name": "d", "size": 2, "logicalType": "decimal", "precision": 4, "scale": 1}}}]}""";
    Letters letters =
        new Letters(
            "levels ARRAY<DECIMAL(4, 1)>", "'format' = 'avro', 'avro.schema' = '" + schema + "'");
    assertThat(letters.read(List.of(new byte[] {6, 0, 15, 0, 25, 0, 35, 0})))
        .containsExactly("[[1.5, 2.5, 3.5]]");
  }

  @Test
  void aRegistryGivesEachMessageItsSchema() throws IOException {
    HttpServer registry =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    Map<String, String> answers =
        Map.of(
            "/schemas/ids/5",
            new ObjectMapper().writeValueAsString(Map.of("schema", READING)),
            "/subjects/s/versions",
            "{\"id\": 5}",
            "/schemas/ids/7",
            "{\"error_code\": 50001}");
    registry.createContext(
        "/",
        exchange -> {
          exchange.sendResponseHeaders(200, 0);
          exchange
              .getResponseBody()
              .write(
                  answers
                      .getOrDefault(exchange.getRequestURI().getPath(), "{\"error_code\": 40403}")
                      .getBytes(UTF_8));
          exchange.close();
        });
    registry.start();
    try {
      String options =
          "'format' = 'avro-confluent', 'avro-confluent.url' = 'http://127.0.0.1:%d'"
              .formatted(registry.getAddress().getPort());
      List<byte[]> written =
          new Letters(
                  "id INT, state STRING",
                  options
                      + ", 'avro-confluent.subject' = 's', 'avro-confluent.schema' = '"
                      + READING
                      + "'")
              .write(List.of(3, "HOT"));
      assertThat(written).containsExactly(new byte[] {0, 0, 0, 0, 5, 0, 6, 2});

      Letters letters = new Letters("state STRING", options);
      assertThat(
              letters.read(List.of(written.get(0), new byte[] {0, 0, 0, 0, 6, 0}, new byte[] {1})))
          .containsExactly("[HOT]");
      assertThat(letters.bad).hasSize(2);
      assertThatThrownBy(() -> letters.read(List.of(new byte[] {0, 0, 0, 0, 7})))
          .hasMessageContaining("error 50001");
    } finally {
      registry.stop(0);
    }
  }

  @Test
  void protobufIsWrittenAsItsGeneratedClassReadsItAndComesBack(@TempDir Path folder)
      throws IOException {
    Letters letters =
        protobuf(
            folder,
            "name STRING, number INT, label STRING, options ROW<packed BOOLEAN, targets ARRAY<STRING>>");
    List<?> row =
        Arrays.asList("temp", null, "LABEL_REPEATED", List.of(true, List.of("TARGET_TYPE_FILE")));
    List<byte[]> payloads = letters.write(row);

    assertThat(
            TextFormat.printer()
                .emittingSingleLine(true)
                .printToString(FieldDescriptorProto.parseFrom(payloads.get(0)))
                .strip())
        .isEqualTo(
            "name: \"temp\" label: LABEL_REPEATED options { packed: true targets: TARGET_TYPE_FILE }");
    assertThat(letters.read(payloads)).containsExactly(row.toString());
    assertThatThrownBy(() -> protobuf(folder, "name INT"))
        .hasMessageContaining("has no field that fits name INT");
  }

  @Test
  void damagedPayloadsAreBadMessagesAndNothingWorse(@TempDir Path folder) throws IOException {
    Random random = new Random(8);
    Map.of(
            new Letters(COLUMNS, "'format' = 'avro'"),
            ROW,
            protobuf(folder, "name STRING, number TINYINT, label STRING"),
            List.of("a", 1, "LABEL_OPTIONAL"))
        .forEach(
            (letters, row) -> {
              byte[] sound = letters.write(row).get(0);
              List<byte[]> damaged = Stream.generate(sound::clone).limit(3000).toList();
              for (byte[] payload : damaged) {
                int from = random.nextInt(payload.length);
                Arrays.fill(
                    payload,
                    from,
                    Math.min(payload.length, from + random.nextInt(1, 10)),
                    (byte) random.nextInt());
              }
              assertThat(letters.read(damaged).size() + letters.bad.size())
                  .isEqualTo(damaged.size());
              assertThat(letters.bad).isNotEmpty();
            });
  }

  private static Letters protobuf(Path folder, String columns) throws IOException {
    return protobuf(
        folder,
        columns,
        DescriptorProtos.getDescriptor().toProto(),
        FieldDescriptorProto.class.getName());
  }

  private static Letters protobuf(
      Path folder, String columns, FileDescriptorProto types, String message) throws IOException {
    Path file =
        Files.write(
            folder.resolve("types.desc"),
            FileDescriptorSet.newBuilder().addFile(types).build().toByteArray());
    return new Letters(
        columns,
        "'format' = 'protobuf', 'protobuf.descriptor-set' = '%s', 'protobuf.message-class-name' = '%s'"
            .formatted(file, message));
  }
}
