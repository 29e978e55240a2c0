package dev.strum.node.limits;

import static dev.strum.node.limits.GrpcClient.frame;
import static dev.strum.node.limits.Probe.count;
import static dev.strum.node.limits.RequestProbes.pad;
import static dev.strum.node.limits.SocketClient.request;

import dev.strum.proto.api.Selection;
import dev.strum.proto.api.SqlRequest;
import dev.strum.proto.api.SubscribeRequest;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.json.JsonObject;
import java.util.List;

/** The limits that follow from the heap. */
final class CapacityProbes {
  private static final String REQUESTS = "Open requests, calls and WebSockets";
  private static final String SESSIONS = "SQL sessions, each HTTP query being one";
  private static final int WILL_BYTES = 32 << 10;
  private static final int RETAINED_BYTES = 32 << 10;

  /** Two stages of so many tasks count as eight statements. */
  private static final String WIDE_QUERY =
      """
      SET 'parallelism' = '72';
      SELECT n, COUNT(*) FROM (SELECT note, COUNT(*) AS n FROM once GROUP BY note) GROUP BY n
      """;

  private CapacityProbes() {}

  static List<Probe> ofNode() {
    return List.of(
        count(REQUESTS, "WebSocket", "503", node -> number -> new SocketClient(node)),
        count(
            REQUESTS,
            "gRPC",
            "status 14",
            node -> {
              var selection = Selection.newBuilder().setFilter("a");
              return calls(
                  node,
                  "Topics/Subscribe",
                  frame(
                      SubscribeRequest.newBuilder().setSelection(selection).build().toByteArray()));
            }),
        count("MQTT connections", "MQTT", "0x89", node -> number -> MqttClient.connected(node)),
        count(
            SESSIONS,
            "gRPC",
            "status 14",
            node -> calls(node, "Strum/Sql", script("SELECT * FROM heat"))),
        count(
            "Running `SELECT`s and `INSERT`s",
            "HTTP",
            "400",
            8,
            node -> number -> SmallNode.expectSuccess(node.begin(query(WIDE_QUERY)))),
        Probe.size(
            "Words and signs in running scripts and sessions' declarations",
            "HTTP",
            "400",
            RequestProbes.sending(
                "POST",
                "/v1/sql",
                size ->
                    "INSERT INTO notes VALUES (NULL)"
                        + ",(NULL)".repeat(size / 4 - 2)
                        + ";".repeat(1 + size % 4))),
        count(
            "Live subscriptions",
            "MQTT",
            "0x97",
            512,
            node ->
                number ->
                    MqttClient.connected(node)
                        .ask(MqttClient.subscribe(TopicProbes.filters(512, "a/" + number + "/#")))),
        count(
                "Bytes of a ring's MQTT client ids and wills",
                "MQTT",
                "0x97",
                WILL_BYTES,
                node ->
                    number ->
                        new MqttClient(node)
                            .ask(MqttClient.connectWithWill("c" + number, pad("", WILL_BYTES))))
            .within(0.05));
  }

  /** In this order, on a ring that has one stream and nothing else. */
  static List<Probe> ofRing() {
    return List.of(
        count(
                "A ring's lasting queries",
                "SQL",
                "400",
                node ->
                    number -> node.sql("CREATE STREAM q" + number + " AS SELECT sensor FROM heat"))
            .lasting(),
        count("A ring's partitions", "SQL", "400", 32, CapacityProbes::partitions).lasting(),
        count(
                "A ring's named subscriptions and persistent sessions",
                "WebSocket",
                "durable",
                64,
                node -> subscriptions(node))
            .lasting(),
        count("Their filters", "HTTP", "413", 256, CapacityProbes::filters).lasting().within(0.02),
        count(
                "Bytes of a ring's retained messages",
                "HTTP",
                "413",
                RETAINED_BYTES,
                node ->
                    number ->
                        node.ask(
                            "POST",
                            "/v1/topics/r/" + number + "?retain=true",
                            pad("", RETAINED_BYTES)))
            .lasting()
            .within(0.25));
  }

  static String query(String script) {
    return "POST /v1/sql HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s"
        .formatted(script.length(), script);
  }

  private static Buffer script(String text) {
    var script = SqlRequest.Script.newBuilder().setText(text);
    return frame(SqlRequest.newBuilder().setScript(script).build().toByteArray());
  }

  private static Probe.Adder calls(SmallNode node, String method, Buffer first) {
    GrpcClient client = new GrpcClient(node);
    return number -> client.open(method, first);
  }

  /** The first steps stand for the streams that are there, of one partition each. */
  private static Probe.Adder partitions(SmallNode node) throws Exception {
    long existing = node.sql("SHOW STREAMS").lines().count();
    return number -> {
      long missing = Math.min(32, 32L * (number + 1) - existing);
      if (missing > 0) {
        node.sql("CREATE STREAM p%d (n INT) WITH ('partitions' = '%d')".formatted(number, missing));
      }
    };
  }

  private static Probe.Adder subscriptions(SmallNode node) {
    return number -> {
      SocketClient client = new SocketClient(node);
      for (int each = 0; each < 64; each++) {
        client.send(request("subscribe", "name", "n" + (64 * number + each), "filter", "n"), true);
      }
      for (int each = 0; each < 64; each++) {
        client.expectSuccess();
      }
    };
  }

  /**
   * Lengthens filters that count once, until they count 256 times more. The first stand for all.
   */
  private static Probe.Adder filters(SmallNode node) throws Exception {
    int existing =
        new JsonObject(node.ask("GET", "/v1/subscriptions", "")).getJsonArray("names").size();
    String selection = "{\"filter\":\"n\",\"where\":\"" + pad("a = '", 256 * 64 - 1) + "'\"}";
    return number -> {
      if (256 * number >= existing) {
        node.ask("PUT", "/v1/subscriptions/n" + number, selection);
      }
    };
  }
}
