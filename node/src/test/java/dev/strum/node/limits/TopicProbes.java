package dev.strum.node.limits;

import static dev.strum.node.limits.MqttClient.NONE;
import static dev.strum.node.limits.Probe.count;
import static dev.strum.node.limits.Probe.size;
import static dev.strum.node.limits.RequestProbes.asking;
import static dev.strum.node.limits.RequestProbes.pad;
import static dev.strum.node.limits.RequestProbes.sending;
import static dev.strum.node.limits.SocketClient.request;

import com.google.common.primitives.Bytes;
import com.google.protobuf.ByteString;
import dev.strum.proto.api.Messages;
import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.util.Collections;
import java.util.List;

/** The limits on topics, MQTT and device groups. */
final class TopicProbes {
  private static final String PAYLOAD = "A payload, or an MQTT packet";
  private static final String LEVELS = "Levels of a topic or a filter";
  private static final String BATCH = "Messages in a batch";
  private static final String SUBSCRIPTIONS = "Subscriptions of one WebSocket or MQTT session";

  private interface Packet {
    byte[] of(int size) throws IOException;
  }

  private TopicProbes() {}

  static List<Probe> ofTopics() {
    return List.of(
        size(PAYLOAD, "HTTP", "413", sending("POST", "/v1/topics/a", size -> pad("", size))),
        size(PAYLOAD, "gRPC", "status 3", (node, size) -> publish(node, 1, size)),
        size(
            PAYLOAD,
            "WebSocket",
            "at most",
            asking(size -> request("publish", "topic", "a", "payload", pad("", size)))),
        size(PAYLOAD, "MQTT", "0x95", connected(TopicProbes::packetOf)),
        size(
            "Bytes of a topic or a filter",
            "WebSocket",
            "bytes",
            asking(size -> request("subscribe", "filter", pad("", size)))),
        size(
            LEVELS,
            "WebSocket",
            "levels",
            asking(size -> request("subscribe", "filter", "a" + "/a".repeat(size - 1)))),
        size(
            LEVELS,
            "MQTT",
            "0x90",
            connected(size -> MqttClient.publish("a" + "/a".repeat(size - 1), NONE, 1))),
        size(BATCH, "gRPC", "status 3", (node, size) -> publish(node, size, 1)),
        size(
            BATCH,
            "HTTP",
            "413",
            sending("POST", "/v1/messages", "{\"topic\":\"a\",\"payload\":\"1\"}\n"::repeat)),
        size(
            "Characters of a condition",
            "WebSocket",
            "condition",
            asking(
                size ->
                    request("subscribe", "filter", "a", "where", pad("a = '", size - 1) + "'"))),
        size(
            "Characters of the constants that its functions work out, as `REPEAT` does",
            "WebSocket",
            "constants",
            asking(size -> request("subscribe", "where", "a = REPEAT('x', " + size + ")"))),
        size(
            "Nesting of a condition",
            "WebSocket",
            "nested",
            asking(
                size ->
                    request(
                        "subscribe",
                        "filter",
                        "a",
                        "where",
                        "a" + " + a".repeat(size - 2) + " > 0"))),
        count(SUBSCRIPTIONS, "WebSocket", "a socket", TopicProbes::subscribing),
        count(
            SUBSCRIPTIONS,
            "MQTT",
            "0x97",
            node -> {
              MqttClient client = MqttClient.connected(node);
              return number -> client.ask(MqttClient.subscribe(List.of("a/" + number)));
            }),
        size("Open pulls of one WebSocket", "WebSocket", "pulls", TopicProbes::pulls),
        count(
            "Shared groups with members on a node",
            "MQTT",
            "0x97",
            100,
            node ->
                number ->
                    MqttClient.connected(node)
                        .ask(MqttClient.subscribe(filters(100, "$share/" + number + "-#/a")))),
        size(
                "A shared group's name, filter and condition",
                "WebSocket",
                "shared group",
                asking(size -> request("subscribe", "filter", "a", "group", pad("", size))))
            .alone()
            .within(0.001));
  }

  static List<Probe> ofMqtt() {
    return List.of(
        size(
            "A CONNECT",
            "MQTT",
            "0x95",
            connecting(exactly(size -> MqttClient.connect("", filler(size))))),
        size(
            "Bytes of a client id",
            "MQTT",
            "0x85",
            (node, size) ->
                () ->
                    new MqttClient(node)
                        .ask(
                            MqttClient.connect(pad(Thread.currentThread().getName(), size), NONE))),
        size(
            "User properties of a packet",
            "MQTT",
            "0x97",
            connected(
                size -> MqttClient.publish("a", repeat(MqttClient.userProperty(""), size), 1))),
        size(
            "A client's topic aliases",
            "MQTT",
            "0x94",
            connected(size -> MqttClient.publish("a", MqttClient.alias(size), 1))),
        size(
            "Characters of their topics in all",
            "MQTT",
            "0x97",
            (node, size) ->
                () ->
                    MqttClient.connected(node)
                        .ask(MqttClient.publish(pad("", size / 2), MqttClient.alias(1), 1))
                        .ask(
                            MqttClient.publish(pad("", size - size / 2), MqttClient.alias(2), 1))));
  }

  static List<Probe> ofGroups() {
    return List.of(
        size(
            "A payload in a device group",
            "HTTP",
            "413",
            (node, size) -> {
              node.ask("PUT", "/v1/groups/g", "");
              String message = "{\"payload\":\"" + pad("", size) + "\"}";
              return () -> node.ask("POST", "/v1/groups/g/messages", message);
            }),
        count(
                "A ring's device groups",
                "HTTP",
                "413",
                node -> number -> node.ask("PUT", "/v1/groups/g" + number, ""))
            .lasting(),
        count(
                "Members of a device group",
                "HTTP",
                "413",
                node -> number -> node.ask("POST", "/v1/groups/g0/members", ""))
            .lasting());
  }

  /** Each has its number in place of #. */
  static List<String> filters(int count, String form) {
    return List.of(SqlProbes.list(count, form, " ").split(" "));
  }

  /** A PUBLISH of just this size. */
  static byte[] packetOf(int bytes) throws IOException {
    return exactly(size -> MqttClient.publish("a", NONE, size)).of(bytes);
  }

  private static Probe.Adder subscribing(SmallNode node) throws Refused {
    SocketClient client = new SocketClient(node);
    return number -> client.ask(request("subscribe", "filter", "a/" + number));
  }

  /** The last is sent for the sake of its answer, which comes after any refusal of a pull. */
  private static Probe.Attempt pulls(SmallNode node, int count) throws Exception {
    String name = "quiet" + count;
    new SocketClient(node).ask(request("subscribe", "name", name, "filter", "quiet"));
    return () -> {
      SocketClient client = new SocketClient(node);
      for (int pull = 0; pull < count; pull++) {
        client.send(request("pull", "name", name), true);
      }
      client.ask(request("unsubscribe", "subscription", 1));
    };
  }

  private static Probe.Attempt publish(SmallNode node, int count, int bytes) {
    List<ByteString> payloads = Collections.nCopies(count, ByteString.copyFrom(new byte[bytes]));
    Messages batch = Messages.newBuilder().addTopics("a").addAllPayloads(payloads).build();
    Buffer frame = GrpcClient.frame(batch.toByteArray());
    GrpcClient client = new GrpcClient(node);
    return () -> client.call("Topics/Publish", frame);
  }

  private static Probe.Maker connecting(Packet connect) {
    return (node, size) -> {
      byte[] packet = connect.of(size);
      return () -> new MqttClient(node).ask(packet);
    };
  }

  private static Probe.Maker connected(Packet next) {
    return (node, size) -> {
      byte[] packet = next.of(size);
      return () -> MqttClient.connected(node).ask(packet);
    };
  }

  /** Makes a packet of a whole size, from one whose filling is of a given size. */
  private static Packet exactly(Packet filled) {
    return size -> filled.of(size - (filled.of(size).length - size));
  }

  /** Properties that grow by a byte for each one more. */
  private static byte[] filler(int bytes) {
    byte[] full = MqttClient.userProperty(pad("", 60_000));
    return Bytes.concat(repeat(full, 4), MqttClient.userProperty(pad("", bytes - 4 * 60_000)));
  }

  private static byte[] repeat(byte[] bytes, int count) {
    return Bytes.concat(Collections.nCopies(count, bytes).toArray(byte[][]::new));
  }
}
