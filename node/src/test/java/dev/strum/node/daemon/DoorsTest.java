package dev.strum.node.daemon;

import static dev.strum.node.daemon.TestRing.eventually;
import static dev.strum.node.daemon.TestRing.objects;
import static java.net.http.HttpRequest.BodyPublishers.ofByteArray;
import static java.net.http.HttpRequest.BodyPublishers.ofInputStream;
import static java.net.http.HttpRequest.BodyPublishers.ofString;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import com.google.protobuf.ByteString;
import dev.strum.columns.Batch;
import dev.strum.columns.LongColumn;
import dev.strum.columns.codec.BatchCodec;
import dev.strum.node.daemon.NodeProcess.Answer;
import dev.strum.proto.api.Delivery;
import dev.strum.proto.api.DescribeRequest;
import dev.strum.proto.api.Failure;
import dev.strum.proto.api.IngestRequest;
import dev.strum.proto.api.IngestResponse;
import dev.strum.proto.api.MembersRequest;
import dev.strum.proto.api.MembersResponse;
import dev.strum.proto.api.SqlRequest;
import dev.strum.proto.api.SqlResponse;
import dev.strum.proto.api.StreamDescription;
import io.grpc.reflection.v1.ServerReflectionRequest;
import io.grpc.reflection.v1.ServerReflectionResponse;
import io.grpc.reflection.v1.ServiceResponse;
import io.vertx.core.Vertx;
import io.vertx.core.json.JsonObject;
import io.vertx.grpc.client.GrpcClient;
import io.vertx.grpc.common.ServiceName;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.Writer;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Rows and SQL through HTTP and gRPC, at one real node. */
class DoorsTest {
  private static final String TYPE = "Content-Type";
  private static final String ENDLESS =
      "CREATE TABLE endless (sensor INT, temp DOUBLE) WITH ('connector' = 'simulator', 'speed' = 'max');";

  @TempDir static Path folder;
  private static TestRing ring;
  private static NodeProcess node;
  private static HttpDoor http;
  private static Vertx vertx;
  private static GrpcClient grpc;

  @BeforeAll
  static void found() throws Exception {
    Files.createDirectory(folder.resolve("shared"));
    ring = new TestRing(folder);
    node = ring.add("one").launch("--files", "shared");
    vertx = Vertx.vertx();
    grpc = GrpcClient.client(vertx);
    http = new HttpDoor(node.awaitReady());
    http.sql("CREATE STREAM untouched (sensor STRING, temp DOUBLE)");
  }

  @AfterAll
  static void stop() {
    ring.close();
    vertx.close().await();
  }

  @Test
  void postsTakeTextAsPeopleSaveIt() throws Exception {
    http.sql("CREATE STREAM saved (sensor STRING, temp DOUBLE)");
    byte[] excel = "\uFEFFTemp;Sensor\r\n°C;\r\n1,5;Küche\r\n".getBytes(UTF_16LE);
    String path = "/v1/streams/SAVED";
    http.post(path, ofByteArray(excel), TYPE, "text/csv");
    http.post(path, ofByteArray("é,2".getBytes(ISO_8859_1)), TYPE, "Text/CSV; charset=latin1");
    http.store("saved", "application/json", "[{\"sensor\": \"a\",\n \"temp\": 3}, {\"temp\": 4}]");
    byte[] zipped = gzip("{\"sensor\":\"z\",\"temp\":5}\n".getBytes(UTF_8));
    http.post(
        path,
        ofInputStream(() -> new ByteArrayInputStream(zipped)),
        TYPE,
        "application/x-ndjson",
        "Content-Encoding",
        "gzip");

    assertThat(http.store("saved", "text/csv", "").getLong("accepted")).isZero();
    assertThat(http.sql("SELECT * FROM saved"))
        .map(line -> line.replaceAll("[{}\"]|sensor\":|temp\":", ""))
        .containsExactly("Küche,1.5", "é,2.0", "a,3.0", "null,4.0", "z,5.0");
    JsonObject disk = objects(node.status(), "nodes").findAny().orElseThrow().getJsonObject("disk");
    assertThat(disk.getLong("free_bytes")).isPositive();
  }

  @Test
  void lineProtocolIsAnsweredAsTelegrafExpects() throws Exception {
    http.sql(
        """
        CREATE STREAM cpu (booted TIMESTAMP(0), ts TIMESTAMP(0), idle INT, WATERMARK FOR ts AS ts);
        CREATE STREAM mem (ts TIMESTAMP(3), used INT, WATERMARK FOR ts AS ts)""");
    String write = "/api/v2/write?org=o&bucket=b&precision=s";
    byte[] lines = gzip("cpu idle=1i 60\nmem used=2i\ncpu idle=3i 61\n".getBytes(UTF_8));

    for (int attempt = 0; attempt < 2; attempt++) {
      var answer =
          http.send(write, ofByteArray(lines), BodyHandlers.ofString(), "Content-Encoding", "gzip");
      assertThat(answer.statusCode()).as(answer.body()).isEqualTo(204);
    }
    Answer partial =
        http.post(write, ofString("disk free=1 62\ncpu idle=4i 62\ncpu idle=\"x\" 63"));

    assertThat(partial.status()).isEqualTo(422);
    assertThat(partial.body().getString("message")).contains("named 'disk'", "line 3: column idle");
    assertThat(accepting("text/csv", "SELECT ts, idle FROM cpu"))
        .isEqualToNormalizingNewlines(
            "ts,idle\n1970-01-01 00:01:00,1\n1970-01-01 00:01:01,3\n1970-01-01 00:01:02,4\n");
    assertThat(http.sql("SELECT used FROM mem WHERE YEAR(ts) > 2000")).hasSize(2);
    assertThat(http.sql("SELECT * FROM cpu_rejects")).hasSize(1);
  }

  @Test
  void rowsComeAsOneArrayOrAsCsvIfTheClientAsks() throws Exception {
    String two = "SELECT * FROM (VALUES (1), (2)) AS t(n)";
    String none = "SELECT * FROM untouched";

    assertThat(accepting("text/csv;q=0.5, application/json", two + ";" + two))
        .isEqualToIgnoringWhitespace("[{\"n\":1},{\"n\":2},{\"n\":1},{\"n\":2}]");
    assertThat(accepting("application/json", none)).isEqualTo("[]\n");
    assertThat(accepting("text/csv", none).lines()).containsExactly("sensor,temp");
    assertThat(accepting("*/*", two).lines()).containsExactly("{\"n\":1}", "{\"n\":2}");
  }

  private static String accepting(String type, String sql) throws Exception {
    return http.send(
            "/v1/sql?snapshot=true", ofString(sql), BodyHandlers.ofString(), "Accept", type)
        .body();
  }

  @Test
  void aPostCountsLateAndBadRowsAndItsRepeatStoresNothing() throws Exception {
    http.sql("CREATE STREAM timed (ts TIMESTAMP(0), temp INT, WATERMARK FOR ts AS ts)");
    http.store("timed", "text/csv", "2020-01-01 00:01:00,1");
    String rows =
        "ts,temp\n2020-01-01 00:02:00,2\n2020-01-01 00:00:00,3\n2020-01-01 00:03:00,x\n,5";
    String[] headers = {TYPE, "text/csv", "Idempotency-Key", "k1"};

    Answer first = http.post("/v1/streams/timed", ofString(rows), headers);

    assertThat(first.body().getMap())
        .containsEntry("accepted", 2)
        .containsEntry("late", 1)
        .containsEntry("rejected", 2);
    assertThat(first.body().getJsonArray("errors").encode()).contains("4", "column temp", "NULL");
    assertThat(http.post("/v1/streams/timed", ofString(rows), headers)).isEqualTo(first);
    assertThat(http.sql("SELECT * FROM timed")).hasSize(3);
    assertThat(http.sql("SELECT * FROM timed_rejects")).hasSize(2);
  }

  @Test
  void sendersGoOnWorkingWhenAColumnIsAddedAndUnknownOnesAreCounted() throws Exception {
    http.sql("CREATE STREAM growing (n INT)");
    http.store("growing", "application/json", "{\"n\": 1, \"rmp\": 9}");
    http.sql("ALTER STREAM growing ADD COLUMN rpm INT");
    http.store("growing", "text/csv", "n,colour\n2,red");
    http.store("growing", "text/csv", "3\n4,40");
    try (GrpcCall<IngestResponse> ingest = open("growing")) {
      ingest.send(batch(1, 5));
      assertThat(ingest.finish()).startsWith("OK");
    }

    assertThat(http.sql("SELECT n * 100 + COALESCE(rpm, 0) AS x FROM growing"))
        .map(line -> new JsonObject(line).getInteger("x"))
        .containsExactly(100, 200, 300, 440, 500);
    assertThat(String.join("", http.sql("DESCRIBE growing"))).contains("rmp", "colour");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          /v1/streams/untouched | application/x-www-form-urlencoded |      | a,1        | 415 | --data-binary
          /v1/streams/untouched | text/csv                          | br   | a,1        | 415 | gzip
          /v1/streams/untouched | text/csv                          | gzip | a,1        | 400 | not whole gzip
          /v1/streams/untouched | text/csv; charset=runes           |      | a,1        | 400 | runes
          /v1/streams/untouched | text/csv                          |      | sensor,rpm | 400 | lacks "temp"
          /v1/streams/untuoched | text/csv                          |      | a,1        | 404 | did you mean untouched?
          /v1/sql               | text/plain                        |      | SELEKT 1   | 400 | line 1, column 1
          /v1/sql?snapshot=yes  | text/plain                        |      | SELECT 1   | 400 | true or false
          """)
  void aBadRequestIsToldItsFault(
      String target, String type, String coding, String body, int status, String fault)
      throws Exception {
    Answer answer =
        http.post(
            target,
            ofString(body),
            TYPE,
            type,
            "Content-Encoding",
            coding == null ? "identity" : coding);
    assertRefusal(answer, status, fault);
  }

  @Test
  void aBodyPastTheLimitIsRefusedHoweverItComesAndCostsNoRoom() throws Exception {
    byte[] large = "a,1\n".repeat(5 << 20).getBytes(UTF_8);
    String path = "/v1/streams/untouched";
    var zipped = ofByteArray(gzip(large));
    assertRefusal(http.post(path, ofByteArray(large), TYPE, "text/csv"), 413, "16 MiB");
    assertRefusal(http.post(path, zipped, TYPE, "text/csv", "Content-Encoding", "gzip"), 413, "16");
    // Together these are more than the node's budget.
    for (int i = 0; i < 7; i++) {
      var chunked = ofInputStream(() -> new ByteArrayInputStream(large));
      assertRefusal(http.post(path, chunked, TYPE, "text/csv"), 413, "strum ingest");
    }
    assertThat(http.sql("SELECT * FROM untouched")).isEmpty();
  }

  @Test
  void aQueryFollowsAStreamAndAnErrorAfterItsFirstRowBreaksTheAnswerOff() throws Exception {
    http.sql("CREATE STREAM live (n INT)");
    var response =
        http.send("/v1/sql", ofString("SELECT 6 / n AS q FROM live"), BodyHandlers.ofInputStream());
    try (var lines = new BufferedReader(new InputStreamReader(response.body(), UTF_8))) {
      http.store("live", "text/csv", "2");
      assertThat(lines.readLine()).isEqualTo("{\"q\":3}");
      http.store("live", "text/csv", "0");
      assertThatThrownBy(() -> lines.transferTo(Writer.nullWriter()))
          .isInstanceOf(IOException.class);
    }
  }

  @Test
  void sqlUsesFilesOnlyInTheFoldersThatTheOperatorNamed() throws Exception {
    Files.writeString(folder.resolve("shared/in.csv"), "n\n1\n");
    Files.writeString(folder.resolve("private.csv"), "n\n2\n");
    String script =
        "CREATE TABLE t (n INT) WITH ('connector' = 'filesystem', 'path' = '%s', 'format' = 'csv'); SELECT * FROM t";
    assertThat(http.sql(script.formatted(folder.resolve("shared/in.csv"))))
        .containsExactly("{\"n\":1}");
    String outside = script.formatted(folder.resolve("shared/../private.csv"));
    assertRefusal(http.post("/v1/sql", ofString(outside)), 400, "private.csv");
  }

  @Test
  void aQueryWaitsForItsReaderAndEndsWithItWhichFreesOneOfTheLimitedSessions() throws Exception {
    var unread =
        http.send(
            "/v1/sql", ofString(ENDLESS + "SELECT * FROM endless"), BodyHandlers.ofInputStream());
    List<GrpcCall<SqlResponse>> sessions = new ArrayList<>();
    try {
      do {
        sessions.add(sql());
        Iterables.getLast(sessions).send(script(""));
      } while (Iterables.getLast(sessions).isAnswered());
      assertThat(Iterables.getLast(sessions).finish()).contains("UNAVAILABLE", "SQL sessions");
      unread.body().close();
      eventually(() -> assertThat(http.sql("SELECT 1 AS n")).containsExactly("{\"n\":1}"));
    } finally {
      sessions.forEach(GrpcCall::close);
    }
  }

  @ParameterizedTest
  @CsvSource({"grpc.reflection.v1", "grpc.reflection.v1alpha"})
  void aToolLearnsTheServicesByReflection(String version) throws Exception {
    ServiceName service = ServiceName.create(version, "ServerReflection");
    var example = ServerReflectionResponse.getDefaultInstance();
    try (var call = new GrpcCall<>(vertx, grpc, node, service, "ServerReflectionInfo", example)) {
      call.send(ServerReflectionRequest.newBuilder().setListServices(""));
      assertThat(call.next().getListServicesResponse().getServiceList())
          .map(ServiceResponse::getName)
          .containsExactly("strum.v1.Strum", "strum.v1.Topics", "strum.v1.Backups");
      call.send(ServerReflectionRequest.newBuilder().setFileContainingSymbol("strum.v1.Strum.Sql"));
      assertThat(call.next().getFileDescriptorResponse().getFileDescriptorProtoList())
          .containsExactly(SqlRequest.getDescriptor().getFile().toProto().toByteString());
      call.send(ServerReflectionRequest.newBuilder().setFileContainingSymbol("strum.Transport"));
      assertThat(call.next().getErrorResponse().getErrorCode()).isEqualTo(5);
      assertThat(call.finish()).startsWith("OK");
    }
  }

  @Test
  void metricsDescribeTheNodeAndItsRing() throws Exception {
    http.sql("CREATE STREAM metered (n INT); CREATE STREAM metered_copy AS SELECT n FROM metered");
    http.store("metered", "text/csv", "n\n1\n2\nthree");
    var scrape =
        HttpRequest.newBuilder(URI.create("http://" + node.address() + "/metrics")).build();
    HttpClient prometheus = HttpClient.newHttpClient();
    eventually(
        () ->
            assertThat(prometheus.send(scrape, BodyHandlers.ofString()).body())
                .contains(
                    "\njvm_memory_used_bytes{",
                    "\nstrum_disk_full 0.0",
                    "\nstrum_ring_tolerates_failure 0.0",
                    "\nstrum_stream_rows_total{stream=\"metered\"} 2.0",
                    "\nstrum_stream_rejected_rows_total{stream=\"metered\"} 1.0",
                    "\nstrum_query_state{query=\"metered_copy\",state=\"running\"} 1.0"));
  }

  @Test
  void aSessionOutlivesAFailureAndACancellation() throws Exception {
    try (GrpcCall<SqlResponse> session = sql()) {
      session.send(script(ENDLESS + "CREATE VIEW v AS SELECT 7 AS n"));
      session.send(script("SELECT nothing FROM v"));
      assertThat(untilDone(session).hasFailure()).isFalse();
      Failure failure = untilDone(session).getFailure();
      assertThat(failure.getFault()).isEqualTo(Failure.Fault.USER);
      assertThat(failure.getCategory()).isEqualTo("UNKNOWN_NAME");

      session.send(script("SELECT * FROM endless"));
      assertThat(session.next().getResult().getColumns(1).getKind()).isEqualTo("DOUBLE");
      session.send(cancel());
      assertThat(untilDone(session).getCancelled()).isTrue();

      session.send(script("SELECT n FROM v"));
      assertThat(session.finish()).startsWith("OK");
      session.next();
      assertThat(session.next().getRows().getJsonLines()).isEqualTo("{\"n\":7}\n");
    }
  }

  @Test
  void deliveriesAreStoredOnceAndAMistypedOneEndsOnlyItsCall() throws Exception {
    http.sql("CREATE STREAM pulses (n INT)");
    try (GrpcCall<IngestResponse> ingest = open("pulses")) {
      ingest.send(batch(1, 1, 2));
      ingest.send(batch(2, 1L << 40));
      ingest.send(batch(3, 100));
      assertThat(ingest.next().getReceipt().getAccepted()).isEqualTo(2);
      assertThat(ingest.finish()).startsWith("INVALID_ARGUMENT").contains("delivery 2", "INT");
    }
    try (GrpcCall<IngestResponse> ingest = open("pulses")) {
      ingest.send(batch(1, 1, 2));
      var text = Delivery.Text.newBuilder().setFormat("csv");
      text.setContent(ByteString.copyFromUtf8("n\n4\nfive"));
      ingest.send(
          IngestRequest.newBuilder().setDelivery(Delivery.newBuilder().setNumber(2).setText(text)));
      assertThat(ingest.finish()).startsWith("OK");
      assertThat(ingest.next().getReceipt().getNumber()).isEqualTo(1);
      assertThat(ingest.next().getReceipt().getErrorsList())
          .singleElement()
          .asString()
          .contains("five");
    }
    assertThat(http.sql("SELECT n FROM pulses"))
        .containsExactly("{\"n\":1}", "{\"n\":2}", "{\"n\":4}");
  }

  @Test
  void aClientCanLearnOfMembersAndStreams() throws Exception {
    try (var members =
            new GrpcCall<>(vertx, grpc, node, "Members", MembersResponse.getDefaultInstance());
        var describe =
            new GrpcCall<>(vertx, grpc, node, "Describe", StreamDescription.getDefaultInstance())) {
      members.send(MembersRequest.newBuilder());
      describe.send(DescribeRequest.newBuilder().setStream("Untouched"));
      assertThat(List.of(members.finish(), describe.finish()))
          .allMatch(status -> status.startsWith("OK"));
      assertThat(members.next().getMembersList())
          .map(member -> member.getAddress())
          .containsExactly(node.address());
      assertThat(describe.next().getColumnsList())
          .map(column -> column.getName())
          .containsExactly("sensor", "temp");
    }
  }

  private static void assertRefusal(Answer answer, int status, String fault) {
    assertThat(answer.body().getString("error")).contains(fault);
    assertThat(answer.status()).isEqualTo(status);
  }

  private static byte[] gzip(byte[] content) throws IOException {
    ByteArrayOutputStream zipped = new ByteArrayOutputStream();
    try (OutputStream zipping = new GZIPOutputStream(zipped)) {
      zipping.write(content);
    }
    return zipped.toByteArray();
  }

  private static GrpcCall<SqlResponse> sql() {
    return new GrpcCall<>(vertx, grpc, node, "Sql", SqlResponse.getDefaultInstance());
  }

  private static SqlRequest.Builder script(String text) {
    return SqlRequest.newBuilder().setScript(SqlRequest.Script.newBuilder().setText(text));
  }

  private static SqlRequest.Builder cancel() {
    return SqlRequest.newBuilder().setCancel(SqlRequest.Cancel.newBuilder());
  }

  private static SqlResponse.Done untilDone(GrpcCall<SqlResponse> session)
      throws InterruptedException {
    SqlResponse response = session.next();
    while (!response.hasDone()) {
      response = session.next();
    }
    return response.getDone();
  }

  private static GrpcCall<IngestResponse> open(String stream) throws InterruptedException {
    var ingest = new GrpcCall<>(vertx, grpc, node, "Ingest", IngestResponse.getDefaultInstance());
    var open = IngestRequest.Open.newBuilder().setStream(stream).setProducerId("gateway");
    ingest.send(IngestRequest.newBuilder().setOpen(open));
    assertThat(ingest.next().getOpened().getName()).isEqualTo(stream);
    return ingest;
  }

  private static IngestRequest.Builder batch(long number, long... values) {
    Batch rows = new Batch(List.of(LongColumn.of(values)), values.length);
    return IngestRequest.newBuilder()
        .setDelivery(
            Delivery.newBuilder()
                .setNumber(number)
                .setBatch(ByteString.copyFrom(BatchCodec.encode(rows))));
  }
}
