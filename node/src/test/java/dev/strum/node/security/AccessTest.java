package dev.strum.node.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.MethodDescriptor;
import com.google.protobuf.Empty;
import com.google.protobuf.Message;
import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.mqtt5.Mqtt5BlockingClient;
import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5ConnAckException;
import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5DisconnectException;
import com.hivemq.client.mqtt.mqtt5.exceptions.Mqtt5SubAckException;
import dev.strum.client.StrumClient;
import dev.strum.client.Token;
import dev.strum.columns.UserException;
import dev.strum.node.group.Operation;
import dev.strum.proto.api.BackupPiece;
import dev.strum.proto.api.CreateSubscriptionRequest;
import dev.strum.proto.api.DeleteSubscriptionRequest;
import dev.strum.proto.api.DescribeRequest;
import dev.strum.proto.api.IngestRequest;
import dev.strum.proto.api.Messages;
import dev.strum.proto.api.PullRequest;
import dev.strum.proto.api.Selection;
import dev.strum.proto.api.SubscribeRequest;
import io.grpc.reflection.v1.ServerReflectionRequest;
import io.vertx.core.json.JsonObject;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/**
 * Tries every operation on every door with no token, and with a wrong, an expired, a revoked and a
 * too narrow one, and at last with one that has just what it needs.
 */
@Tag("long")
class AccessTest {
  private static final String MEMBER = "1b4e28ba-2fa1-41d2-883f-0016d3cca427";
  private static final String OTHER = "2b4e28ba-2fa1-41d2-883f-0016d3cca427";

  private static final String PUBLISH = "publish:topic:plant/#";
  private static final String SUBSCRIBE = "subscribe:topic:plant/#";
  private static final String INGEST = "ingest:stream:readings";
  private static final String QUERY = "query:stream:readings";
  private static final String MANAGE = "admin:stream:made*";
  private static final String SEND = "publish:group:robots";
  private static final String ATTEND = "subscribe:group:robots";
  private static final String FOUND = "admin:group:robots";
  private static final String WATCH = "query:ring";
  private static final String JOIN = "join:ring";
  private static final String ALL = "admin:ring";

  /** A too narrow token has these, and all of the above that do not include the one it lacks. */
  private static final List<String> ELSEWHERE =
      List.of(
          "admin:topic:plant", "admin:topic:office/#", "admin:stream:read", "admin:group:robot");

  /** Gives what the door says, as an HTTP status. */
  private interface Attempt {
    int make(Optional<String> token) throws Exception;
  }

  /**
   * An operation.
   *
   * @param needs are each missed by one too narrow token
   * @param isSafe whether to try it with a token that suffices
   */
  private record Case(String name, List<String> needs, boolean isSafe, Attempt attempt) {}

  private static final Map<List<String>, String> TOKENS = new HashMap<>();

  private static SecuredNode ring;
  private static Caller caller;
  private static Map<String, Optional<String>> bad;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    ring = new SecuredNode(SecuredNode.founding(folder.resolve("a")));
    caller = ring.caller;
    ring.client.execute(
        "CREATE STREAM readings (ts TIMESTAMP(3), temp DOUBLE, WATERMARK FOR ts AS ts)");
    String expired = ring.issue("expired", "1ms", List.of(ALL));
    String revoked = ring.issue("revoked", ALL);
    assertThat(caller.http(Optional.of(revoked), "GET", "/v1/status", "")).isEqualTo(200);
    ring.revoke("revoked");
    await().until(() -> caller.http(Optional.of(revoked), "GET", "/v1/status", "") == 401);
    String good = ring.administrator.text();
    String forged =
        good.substring(0, 50) + (good.charAt(50) == 'A' ? 'B' : 'A') + good.substring(51);
    bad =
        Map.of(
            "none", Optional.empty(),
            "malformed", Optional.of("hunter2"),
            "wrong", Optional.of(forged),
            "expired", Optional.of(expired),
            "revoked", Optional.of(revoked));
  }

  @AfterAll
  static void stop() {
    ring.close();
  }

  @TestFactory
  Stream<DynamicTest> http() {
    String group = "/v1/groups/robots";
    String member = group + "/members/" + MEMBER;
    String circuit = group + "/circuits/" + MEMBER + "/" + MEMBER.replace('1', '2');
    List<Case> cases =
        new ArrayList<>(
            List.of(
                http("POST /v1/streams/readings", "ts,temp\n2026-01-01 00:00:00,1", INGEST),
                http("POST /api/v2/write", "readings temp=2 1767225600000000000", INGEST),
                http("POST /v1/sql?snapshot=true", "SELECT * FROM readings", QUERY),
                http("POST /v1/topics/plant/a", "1", PUBLISH),
                http("POST /v1/messages", "{\"topic\": \"plant/a\", \"payload\": \"1\"}", PUBLISH),
                http("GET /v1/topics/plant/+", "", SUBSCRIBE),
                http("PUT /v1/subscriptions/s", "{\"filter\": \"plant/+\"}", SUBSCRIBE),
                http("GET /v1/subscriptions", ""),
                http("POST /v1/subscriptions/s/pull?max=0", ""),
                http("DELETE /v1/subscriptions/s", ""),
                http("PUT " + group, "", FOUND),
                http("GET /v1/groups", ""),
                http("PUT " + member, "", ATTEND),
                http("POST " + group + "/members", "{\"member\": \"" + OTHER + "\"}", ATTEND),
                http("GET " + group, "", ATTEND),
                http("GET " + group + "/members", "", ATTEND),
                http("GET " + group + "/leader", "", ATTEND),
                http("POST " + member + "/ping", "", ATTEND),
                http("POST /v1/groups/ping", ""),
                unsafe(http("POST " + member + "/sync", "", ATTEND)),
                unsafe(http("PUT " + circuit, "", SEND)),
                unsafe(http("DELETE " + circuit, "", SEND)),
                http("POST " + group + "/messages", "{\"payload\": \"go\"}", SEND),
                unsafe(http("POST " + group + "/fire", "", SEND)),
                http("DELETE " + member, "", ATTEND),
                http("DELETE " + group, "", FOUND),
                http("GET /v1/status", "", WATCH),
                http("GET /metrics", "", WATCH),
                http("POST /v1/join", "", JOIN),
                http("GET /v1/tokens", "", ALL),
                http("GET /v1/topics/../tokens", "", ALL),
                http("GET /console/%2e%2e/v1/tokens", "", ALL)));
    List<String> listed = cases.stream().map(each -> each.name.replaceFirst("\\?.*", "")).toList();
    // Every other route, whoever adds it, is an administrator's.
    ring.node.addRoutes(
        router ->
            router.getRoutes().stream()
                .filter(route -> route.getPath() != null && route.methods() != null)
                .filter(
                    route -> !List.of("/", "/health", "/v1/ws", "/mqtt").contains(route.getPath()))
                .flatMap(
                    route -> route.methods().stream().map(verb -> verb + " " + route.getPath()))
                .filter(route -> listed.stream().noneMatch(name -> name.matches(patternOf(route))))
                .forEach(route -> cases.add(unsafe(http(route, "", ALL)))));
    assertThat(cases).extracting(Case::name).contains("POST /v1/nodes/forget", "POST /v1/tokens");
    return tests(cases);
  }

  @TestFactory
  Stream<DynamicTest> grpc() {
    Selection plant = Selection.newBuilder().setFilter("plant/+").build();
    Messages message =
        Messages.newBuilder()
            .addTopics("plant/a")
            .addPayloads(ByteString.copyFromUtf8("1"))
            .build();
    var open = IngestRequest.Open.newBuilder().setStream("readings").setProducerId("p");
    var describe = DescribeRequest.newBuilder().setStream("readings").build();
    List<Case> cases =
        new ArrayList<>(
            List.of(
                grpc("Strum/Members", Empty.getDefaultInstance()),
                unsafe(grpc("Strum/Describe", describe)),
                unsafe(grpc("Strum/Sql", Empty.getDefaultInstance())),
                grpc("Strum/Ingest", IngestRequest.newBuilder().setOpen(open).build(), INGEST),
                grpc("Topics/Publish", message, PUBLISH),
                grpc("Topics/PublishAll", message, PUBLISH),
                grpc(
                    "Topics/Subscribe",
                    SubscribeRequest.newBuilder().setSelection(plant).build(),
                    SUBSCRIBE),
                grpc(
                    "Topics/CreateSubscription",
                    CreateSubscriptionRequest.newBuilder().setName("g").setSelection(plant).build(),
                    SUBSCRIBE),
                grpc("Topics/ListSubscriptions", Empty.getDefaultInstance()),
                grpc("Topics/Pull", PullRequest.newBuilder().setName("g").setMax(0).build()),
                grpc(
                    "Topics/DeleteSubscription",
                    DeleteSubscriptionRequest.newBuilder().setName("g").build())));
    List<String> listed = cases.stream().map(Case::name).toList();
    Stream.of(
            DescribeRequest.getDescriptor(), Messages.getDescriptor(), BackupPiece.getDescriptor())
        .flatMap(type -> type.getFile().getServices().stream())
        .flatMap(service -> service.getMethods().stream())
        .map(AccessTest::nameOf)
        .filter(method -> !listed.contains(method))
        .forEach(method -> cases.add(unsafe(grpc(method, Empty.getDefaultInstance(), ALL))));
    var list = ServerReflectionRequest.newBuilder().setListServices("").build();
    String reflection = "grpc.reflection.v1.ServerReflection/ServerReflectionInfo";
    cases.add(new Case(reflection, List.of(), true, token -> caller.grpc(token, reflection, list)));
    return Stream.concat(
        tests(cases),
        Stream.of(
            dynamicTest(
                "a stream is described only to those with a grant for it",
                () -> {
                  String method = "strum.v1.Strum/Describe";
                  assertThat(caller.grpc(token(List.of(INGEST)), method, describe)).isEqualTo(200);
                  assertThat(caller.grpc(token(ELSEWHERE), method, describe)).isEqualTo(403);
                }),
            dynamicTest(
                "no token makes a client a peer",
                () -> {
                  String method = "strum.Transport/Introduce";
                  assertThat(caller.grpc(token(List.of(ALL)), method, Empty.getDefaultInstance()))
                      .isEqualTo(403);
                })));
  }

  @TestFactory
  Stream<DynamicTest> webSocket() {
    JsonObject robots =
        JsonObject.of(
            "group", "robots", "member", MEMBER, "from", MEMBER, "to", OTHER, "payload", "go");
    List<Case> cases =
        new ArrayList<>(
            List.of(
                socket("publish", JsonObject.of("topic", "plant/a", "payload", "1"), PUBLISH),
                socket("subscribe", JsonObject.of("filter", "plant/+"), SUBSCRIBE),
                socket("subscribe", JsonObject.of("filter", "plant/+", "name", "w"), SUBSCRIBE),
                socket("subscriptions", JsonObject.of()),
                socket("pull", JsonObject.of("name", "w", "max", 0)),
                socket("unsubscribe", JsonObject.of("name", "w")),
                socket("group.create", robots, FOUND),
                socket("group.join", robots, ATTEND),
                socket("group.delete", robots, FOUND)));
    for (Operation operation : Operation.values()) {
      String name = "group." + operation.name().toLowerCase(Locale.ROOT);
      switch (operation) {
        case CREATE, JOIN, DELETE -> {}
        case LIST -> cases.add(socket(name, JsonObject.of()));
        case SEND, FIRE, CONNECT, DISCONNECT -> cases.add(unsafe(socket(name, robots, SEND)));
        default -> cases.add(unsafe(socket(name, robots, ATTEND)));
      }
    }
    return tests(cases);
  }

  @TestFactory
  Stream<DynamicTest> mqtt() {
    List<Case> cases = new ArrayList<>();
    for (boolean isBySocket : List.of(false, true)) {
      cases.add(
          mqtt(
              "publish",
              isBySocket,
              PUBLISH,
              client -> {
                client.connect();
                client.publishWith().topic("plant/a").qos(MqttQos.AT_LEAST_ONCE).send();
              }));
      cases.add(
          mqtt(
              "will",
              isBySocket,
              PUBLISH,
              client ->
                  client.connectWith().willPublish().topic("plant/a").applyWillPublish().send()));
      for (String filter : List.of("plant/+", "$share/workers/plant/+")) {
        cases.add(
            mqtt(
                "subscribe to " + filter,
                isBySocket,
                SUBSCRIBE,
                client -> {
                  client.connect();
                  client.subscribeWith().topicFilter(filter).send();
                }));
      }
    }
    return tests(cases);
  }

  /** By gRPC. The other door runs the same session. */
  @TestFactory
  Stream<DynamicTest> sql() {
    String rollup =
        "SELECT window_start, MAX(temp) AS peak FROM TABLE(TUMBLE(TABLE readings, DESCRIPTOR(ts), INTERVAL '1' MINUTE)) GROUP BY window_start, window_end";
    String timed = "(ts TIMESTAMP(3), temp DOUBLE, WATERMARK FOR ts AS ts)";
    return tests(
        List.of(
            sql("EXPLAIN SELECT * FROM READINGS", QUERY),
            sql("EXPLAIN SELECT * FROM readings_rejects", QUERY),
            unsafe(sql("SELECT * FROM readings", QUERY)),
            unsafe(sql("CREATE VIEW v AS TABLE readings; SELECT * FROM v", QUERY)),
            unsafe(
                sql(
                    "SELECT * FROM (VALUES 1.0) AS t(x) WHERE x IN (SELECT temp FROM readings)",
                    QUERY)),
            sql("INSERT INTO readings VALUES (TIMESTAMP '2026-01-01 00:00:00', 1)", INGEST),
            sql("CREATE STREAM made " + timed, MANAGE),
            sql(
                "CREATE STREAM made_topic (temp DOUBLE) WITH ('topic' = 'plant/+')",
                MANAGE,
                SUBSCRIBE),
            sql("ALTER STREAM made SET ('topic' = 'plant/+')", MANAGE, SUBSCRIBE),
            sql("ALTER STREAM made ADVANCE TO TIMESTAMP '2025-01-01 00:00:00'", MANAGE),
            sql("INSERT INTO made SELECT * FROM readings", MANAGE, QUERY),
            sql("DROP QUERY insert_made_1", MANAGE),
            sql("ALTER STREAM made ADD COLUMN rpm DOUBLE", MANAGE, SUBSCRIBE),
            sql("CREATE STREAM made_hot AS " + rollup, MANAGE, QUERY),
            unsafe(
                sql(
                    "CREATE OR REPLACE STREAM made_hot AS " + rollup + " HAVING MAX(temp) > 1",
                    MANAGE,
                    QUERY)),
            unsafe(sql("ALTER QUERY made_hot SPLIT TASK 1", MANAGE)),
            unsafe(
                sql(
                    "ALTER QUERY made_hot RECOMPUTE FROM TIMESTAMP '2026-01-01 00:00:00' TO TIMESTAMP '2026-01-02 00:00:00'",
                    MANAGE)),
            sql("DROP STREAM made_hot", MANAGE),
            sql("ALTER TOPIC 'plant/fire' SET ('mode' = 'mesh')", "admin:topic:plant/fire"),
            sql("SHOW NODES", WATCH),
            sql("SHOW BOARD", WATCH),
            sql("SHOW TOPICS", WATCH),
            sql("SHOW EVENTS", WATCH),
            unsafe(
                sql(
                    "CREATE TABLE t (a INT) WITH ('connector' = 'filesystem', 'path' = 'a.csv', 'format' = 'csv')",
                    ALL)),
            unsafe(sql("CREATE TABLE t (a INT) WITH ('connector' = 'kafka')", ALL))));
  }

  private static Stream<DynamicTest> tests(List<Case> cases) {
    return cases.stream().map(each -> dynamicTest(each.name, () -> check(each)));
  }

  private static void check(Case operation) throws Exception {
    for (var token : bad.entrySet()) {
      assertThat(operation.attempt.make(token.getValue())).as(token.getKey()).isEqualTo(401);
    }
    for (String need : operation.needs) {
      List<String> narrow = new ArrayList<>(ELSEWHERE);
      narrow.addAll(List.of(PUBLISH, SUBSCRIBE, INGEST, QUERY, MANAGE, SEND, ATTEND, WATCH, JOIN));
      narrow.remove(need);
      assertThat(operation.attempt.make(token(narrow))).as("without " + need).isEqualTo(403);
    }
    if (operation.isSafe) {
      // What needs nothing in particular still belongs to the name of a subscriber's token.
      List<String> enough = operation.needs.isEmpty() ? List.of(SUBSCRIBE) : operation.needs;
      assertThat(operation.attempt.make(token(enough))).as("with " + enough).isBetween(200, 204);
    }
  }

  private static Optional<String> token(List<String> grants) throws Exception {
    if (!TOKENS.containsKey(grants)) {
      TOKENS.put(grants, ring.issue("tester", null, grants));
    }
    return Optional.of(TOKENS.get(grants));
  }

  private static Case unsafe(Case safe) {
    return new Case(safe.name, safe.needs, false, safe.attempt);
  }

  private static Case http(String line, String body, String... needs) {
    String method = line.substring(0, line.indexOf(' '));
    String path = line.substring(method.length() + 1);
    return new Case(
        line, Arrays.asList(needs), true, token -> caller.http(token, method, path, body));
  }

  private static Case grpc(String method, Message request, String... needs) {
    return new Case(
        method,
        Arrays.asList(needs),
        true,
        token -> caller.grpc(token, "strum.v1." + method, request));
  }

  private static Case socket(String operation, JsonObject fields, String... needs) {
    JsonObject request = fields.copy().put("op", operation);
    return new Case(operation, Arrays.asList(needs), true, token -> caller.socket(token, request));
  }

  private static Case mqtt(
      String name, boolean isBySocket, String need, Consumer<Mqtt5BlockingClient> deed) {
    Attempt attempt =
        token -> {
          Mqtt5BlockingClient client =
              isBySocket ? caller.mqttBySocket(token) : caller.mqtt(token).buildBlocking();
          try {
            deed.accept(client);
            client.disconnect();
            return 200;
          } catch (Mqtt5ConnAckException refusal) {
            return statusOf(refusal.getMqttMessage().getReasonCode().getCode());
          } catch (Mqtt5SubAckException refusal) {
            client.disconnect();
            return statusOf(refusal.getMqttMessage().getReasonCodes().get(0).getCode());
          } catch (RuntimeException ended) {
            var refusal = (Mqtt5DisconnectException) ended.getCause();
            return statusOf(refusal.getMqttMessage().getReasonCode().getCode());
          }
        };
    return new Case(name + (isBySocket ? " by WebSocket" : ""), List.of(need), true, attempt);
  }

  private static Case sql(String script, String... needs) {
    Attempt attempt =
        token -> {
          if (token.isEmpty()) {
            return caller.http(token, "POST", "/v1/sql", script);
          }
          try (StrumClient client =
              StrumClient.connect(Token.parse(token.get()), ring.node.self().address())) {
            client.execute(script);
            return 200;
          } catch (UserException refusal) {
            return switch (refusal.category()) {
              case UNAUTHENTICATED -> 401;
              case FORBIDDEN -> 403;
              default -> throw refusal;
            };
          }
        };
    return new Case(script, Arrays.asList(needs), true, attempt);
  }

  private static int statusOf(int mqttReason) {
    return mqttReason == 0x86 ? 401 : mqttReason == 0x87 ? 403 : 500;
  }

  private static String nameOf(MethodDescriptor method) {
    return method.getService().getName() + "/" + method.getName();
  }

  private static String patternOf(String route) {
    return route.replaceAll(":\\w+", "[^/]+") + (route.endsWith("/") ? ".*" : "");
  }
}
