package dev.strum.node.limits;

import static dev.strum.node.limits.GrpcClient.frame;
import static dev.strum.node.limits.GrpcClient.gzipFrame;
import static dev.strum.node.limits.Probe.size;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Strings;
import com.google.common.collect.ObjectArrays;
import com.google.protobuf.ByteString;
import com.google.protobuf.CodedOutputStream;
import dev.strum.columns.Batch;
import dev.strum.columns.BytesColumnBuilder;
import dev.strum.columns.Column;
import dev.strum.columns.codec.BatchCodec;
import dev.strum.proto.api.Delivery;
import dev.strum.proto.api.IngestRequest;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.JsonObject;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.List;
import java.util.UUID;
import java.util.function.IntFunction;

/** The limits on requests and on rows. */
final class RequestProbes {
  static final String STREAMS =
      """
      CREATE STREAM notes (note STRING);
      CREATE STREAM once (note STRING);
      INSERT INTO once VALUES ('a');
      CREATE STREAM wide (a INT, b INT, c INT, d INT, e INT, f INT, g INT, h INT);
      """;

  private static final String BODY = "A body of rows or of messages, or a gRPC message";
  private static final String ID =
      "Characters of an `Idempotency-Key`, a `producer_id` or a subscription's name";
  private static final String TOKENS = "Names, values and brackets of a JSON request";
  private static final String CSV = "text/csv";
  private static final String JSON = "application/json";

  private RequestProbes() {}

  static List<Probe> ofRequests() {
    return List.of(
        size(
            "A request's line",
            "HTTP",
            "414",
            head(size -> pad("GET /health?", size - 9) + " HTTP/1.1\r\nHost: localhost")),
        size(
            "A request's headers",
            "HTTP",
            "431",
            head(size -> "GET /health HTTP/1.1\r\nHost: localhost\r\n" + pad("X: ", size - 15))),
        size(
            BODY,
            "HTTP",
            "413",
            (node, size) -> post(node, BodyPublishers.ofByteArray(notes(size)))),
        size(
            BODY,
            "HTTP with no length",
            "413",
            (node, size) -> {
              byte[] text = notes(size);
              return post(node, BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(text)));
            }),
        size(
            BODY,
            "HTTP with gzip",
            "413",
            (node, size) -> {
              var packed = BodyPublishers.ofByteArray(SmallNode.gzip(notes(size)));
              return post(node, packed, "Content-Encoding", "gzip");
            }),
        size(
            BODY,
            "line protocol",
            "413",
            sending("POST", "/api/v2/write", size -> lines("notes note=\"%s\"", size))),
        size(
            BODY,
            "a batch of messages",
            "413",
            sending(
                "POST",
                "/v1/messages",
                size -> lines("{\"topic\":\"a\",\"payload\":\"%s\"}", size))),
        size(
            BODY,
            "gRPC",
            "status 8",
            (node, size) -> ingest(node, newProducer(), frame(delivery(size)))),
        size(
            BODY,
            "gRPC with gzip",
            "status 8",
            (node, size) -> ingest(node, newProducer(), gzipFrame(delivery(size)))),
        size(
            "A body for a group or a subscription",
            "HTTP",
            "413",
            sending("POST", "/v1/groups/ping", size -> Strings.padEnd("{}", size, ' '))),
        size(
            "A WebSocket message",
            "WebSocket",
            "over the limit",
            asking(size -> Strings.padEnd(SocketClient.request("subscriptions"), size, ' '))),
        size(
            "Fields of a gRPC message",
            "gRPC",
            "status 8",
            (node, size) -> {
              Buffer message = frame(unknownFields(size));
              GrpcClient client = new GrpcClient(node);
              return () -> client.call("Strum/Members", message);
            }),
        size(TOKENS, "WebSocket", "may have", asking(size -> withExtra(zeros(size - 9)))),
        size(
            TOKENS,
            "HTTP",
            "413",
            sending("POST", "/v1/groups/ping", size -> withExtra(zeros(size - 9)))),
        size(
            "Nesting of a JSON request",
            "WebSocket",
            "nested",
            asking(size -> withExtra(nested(size - 1)))),
        size(
            ID,
            "HTTP",
            "400",
            (node, size) ->
                post(node, BodyPublishers.ofString("note\na"), "Idempotency-Key", pad("", size))),
        size(ID, "gRPC", "status 3", (node, size) -> ingest(node, pad("", size), Buffer.buffer())),
        size(
            "A value in the catalog",
            "HTTP",
            "413",
            sending("PUT", "/v1/catalog/entry?namespace=user&name=a", size -> pad("", size))),
        size(
            "A message through the catalog",
            "HTTP",
            "413",
            sending("POST", "/v1/catalog/messages?namespace=user", size -> pad("", size))),
        size(
            "Bytes of a name or a namespace in the catalog",
            "HTTP",
            "400",
            (node, size) ->
                () ->
                    node.ask(
                        "PUT", "/v1/catalog/entry?namespace=user&name=" + pad("", size), "a")));
  }

  static List<Probe> ofRows() {
    return List.of(
        size("A line, or a record of several", "a file", "400", RequestProbes::longLine)
            .within(0.001),
        size(
            "Fields of a CSV row",
            "HTTP",
            "a bad row",
            storing(
                "notes",
                CSV,
                size -> "note" + ",b".repeat(size - 1) + "\na" + ",".repeat(size - 1))),
        size(
            "Nesting of a JSON row",
            "HTTP",
            "413",
            storing("notes", JSON, size -> "{\"note\":\"a\",\"b\":" + nested(size - 1) + "}")),
        size(
                "A row of a stream",
                "HTTP",
                "a bad row",
                storing("notes", CSV, size -> pad("note\n", size)))
            .within(0.001),
        size(
            "Rows times columns in one delivery",
            "HTTP",
            "413",
            storing("wide", JSON, size -> "{\"a\":1}\n".repeat((size + 7) / 8))),
        size(
            "Text in one batch, with repeated strings spelled out",
            "gRPC",
            "status 3",
            (node, size) -> ingest(node, newProducer(), frame(repetitiveBatch(size)))),
        size(
            "Bad rows in one delivery",
            "HTTP",
            "413",
            sending(
                "POST",
                "/v1/streams/wide",
                size -> "{\"a\":\"x\"}\n".repeat(size),
                "Content-Type",
                JSON)));
  }

  static String pad(String start, int size) {
    return Strings.padEnd(start, size, 'x');
  }

  static Probe.Maker sending(
      String method, String target, IntFunction<String> body, String... headers) {
    return (node, size) -> {
      BodyPublisher text = BodyPublishers.ofString(body.apply(size));
      return () -> node.ask(method, target, text, headers);
    };
  }

  static Probe.Maker asking(IntFunction<String> request) {
    return (node, size) -> {
      String text = request.apply(size);
      return () -> new SocketClient(node).ask(text);
    };
  }

  private static Probe.Maker head(IntFunction<String> head) {
    return (node, size) -> () -> SmallNode.expectSuccess(node.begin(head.apply(size) + "\r\n\r\n"));
  }

  private static Probe.Maker storing(String stream, String type, IntFunction<String> rows) {
    return (node, size) -> {
      BodyPublisher text = BodyPublishers.ofString(rows.apply(size));
      return () -> {
        var receipt =
            new JsonObject(node.ask("POST", "/v1/streams/" + stream, text, "Content-Type", type));
        if (receipt.getInteger("rejected") > 0) {
          throw new Refused("a bad row: " + receipt.getJsonArray("errors"));
        }
      };
    };
  }

  private static Probe.Attempt post(SmallNode node, BodyPublisher body, String... more) {
    String[] headers = ObjectArrays.concat(new String[] {"Content-Type", CSV}, more, String.class);
    return () -> node.ask("POST", "/v1/streams/notes", body, headers);
  }

  private static Probe.Attempt ingest(SmallNode node, String producer, Buffer frames) {
    var open = IngestRequest.Open.newBuilder().setStream("notes").setProducerId(producer);
    Buffer all = frame(IngestRequest.newBuilder().setOpen(open).build().toByteArray());
    all.appendBuffer(frames);
    GrpcClient client = new GrpcClient(node);
    return () -> client.call("Strum/Ingest", all);
  }

  private static byte[] repetitiveBatch(int textBytes) {
    int rowBytes = 1024;
    BytesColumnBuilder notes = new BytesColumnBuilder(textBytes / rowBytes + 1);
    notes.repeat(pad("", rowBytes).getBytes(UTF_8), textBytes / rowBytes);
    notes.append(pad("", textBytes % rowBytes));
    Column column = notes.build();
    ByteBuffer batch = BatchCodec.encode(new Batch(List.of(column), column.size()));
    var delivery = Delivery.newBuilder().setNumber(1).setBatch(ByteString.copyFrom(batch));
    return IngestRequest.newBuilder().setDelivery(delivery).build().toByteArray();
  }

  private static String newProducer() {
    return UUID.randomUUID().toString();
  }

  private static Probe.Attempt longLine(SmallNode node, int size) throws IOException {
    Files.writeString(node.folder.resolve("line.csv"), "note\n" + pad("", size) + "\n");
    return () ->
        node.sql(
            """
            CREATE TABLE t (note STRING)
              WITH ('connector' = 'filesystem', 'path' = 'line.csv', 'format' = 'csv');
            SELECT COUNT(*) FROM t
            """);
  }

  private static byte[] notes(int size) {
    return ("note\n" + lines("%s", size - 5)).getBytes(UTF_8);
  }

  /** Lines of about a thousand bytes, which have so many in all. */
  private static String lines(String form, int size) {
    int frameBytes = form.length() - 1;
    String line = form.formatted(pad("", 1000 - frameBytes)) + "\n";
    return line.repeat(size / 1000 - 1)
        + form.formatted(pad("", 1000 + size % 1000 - frameBytes))
        + "\n";
  }

  private static byte[] delivery(int size) {
    int excess = deliveryOf(notes(size)).getSerializedSize() - size;
    return deliveryOf(notes(size - excess)).toByteArray();
  }

  private static IngestRequest deliveryOf(byte[] csv) {
    var text = Delivery.Text.newBuilder().setFormat("csv").setContent(ByteString.copyFrom(csv));
    return IngestRequest.newBuilder()
        .setDelivery(Delivery.newBuilder().setNumber(1).setText(text))
        .build();
  }

  /** Each has a number of its own, which is the most costly to keep. */
  private static byte[] unknownFields(int count) throws IOException {
    ByteString.Output bytes = ByteString.newOutput();
    CodedOutputStream fields = CodedOutputStream.newInstance(bytes);
    for (int field = 0; field < count; field++) {
      fields.writeBool(100 + field, true);
    }
    fields.flush();
    return bytes.toByteString().toByteArray();
  }

  /** It has seven names, values and brackets beside the value. */
  private static String withExtra(String value) {
    return "{\"op\":\"subscriptions\",\"id\":1,\"extra\":" + value + "}";
  }

  private static String zeros(int count) {
    return "[" + "0,".repeat(count - 1) + "0]";
  }

  private static String nested(int depth) {
    return "[".repeat(depth) + "]".repeat(depth);
  }
}
