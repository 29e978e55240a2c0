package dev.strum.node.topic;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.google.protobuf.ByteString;
import dev.strum.client.NamedSubscription;
import dev.strum.client.Publisher;
import dev.strum.client.Selection;
import dev.strum.client.StrumClient;
import dev.strum.client.StrumException;
import dev.strum.client.Subscriber;
import dev.strum.client.TopicMessage;
import dev.strum.columns.UserException;
import dev.strum.node.daemon.Node;
import dev.strum.node.daemon.NodeOptions;
import io.vertx.core.json.JsonObject;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Topics through every door, on a ring of three nodes in this process. */
@Timeout(value = 180, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@SuppressWarnings("FutureReturnValueIgnored") // Closing a publisher reports its failures.
class TopicDoorsTest {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private static final ByteString BINARY = ByteString.fromHex("00ff0ac3");
  private static final String BINARY_BASE64 = "AP8Kww==";

  @TempDir static Path folder;
  private static final List<Node> nodes = new ArrayList<>();
  private static final List<StrumClient> clients = new ArrayList<>();

  @BeforeAll
  static void found() throws InterruptedException {
    for (String name : List.of("a", "b", "c")) {
      List<String> seeds = nodes.isEmpty() ? List.of() : List.of(address(0));
      nodes.add(
          Node.start(
              NodeOptions.of(folder.resolve(name))
                  .named(name)
                  .onPorts(0, OptionalInt.of(0))
                  .joining(seeds)));
    }
    nodes.forEach(node -> clients.add(StrumClient.connect(node.self().address())));
    awaitTolerance();
  }

  @AfterAll
  static void stop() {
    clients.forEach(StrumClient::close);
    nodes.forEach(Node::close);
  }

  @Test
  void bytesFromEachDoorReachEveryOther() throws Exception {
    String topic = "bytes//../é x";
    try (Subscriber grpc = clients.get(0).subscribe(Selection.of("bytes/#"));
        Stream<String> http = follow(1, "bytes/+/+/%23?count=4");
        JsonSocket socket = new JsonSocket(HTTP, address(2));
        JsonSocket sender = new JsonSocket(HTTP, address(1));
        MqttClient mqtt = new MqttClient(nodes.get(0), "bytes/#")) {
      assertThat(socket.ask("{'op':'subscribe','id':7,'filter':'bytes/#'}").encode())
          .isEqualTo("{\"op\":\"ok\",\"id\":7,\"subscription\":1}");

      publish(2, new TopicMessage(topic, BINARY, 1, false));
      HTTP.send(
          request(0, "/v1/topics/bytes//../%C3%A9%20x")
              .POST(BodyPublishers.ofByteArray(BINARY.toByteArray()))
              .build(),
          BodyHandlers.discarding());
      sender.ask(
          "{'op':'publish','id':1,'topic':'%s','payload_base64':'%s'}"
              .formatted(topic, BINARY_BASE64));
      mqtt.publish(topic, BINARY);

      var json =
          JsonObject.of("topic", topic, "payload_base64", BINARY_BASE64, "qos", 1, "retain", false);
      assertThat(receive(grpc, 4))
          .hasSize(4)
          .containsOnly(new TopicMessage(topic, BINARY, 1, false));
      assertThat(http.map(JsonObject::new).toList()).hasSize(4).containsOnly(json);
      for (int i = 0; i < 4; i++) {
        assertThat(socket.next().getMap())
            .containsAllEntriesOf(json.getMap())
            .containsEntry("subscription", 1);
        assertThat(mqtt.next()).isEqualTo(BINARY);
      }
    }
  }

  @Test
  void aSubscriptionThatIsEndedBeforeItIsReadyIsStillAnswered() throws InterruptedException {
    try (JsonSocket socket = new JsonSocket(HTTP, address(1))) {
      socket.send("{'op':'subscribe','id':1,'filter':'brief/+','where':'temp > 80'}");
      socket.send("{'op':'unsubscribe','id':2,'subscription':1}");
      assertThat(List.of(socket.next(), socket.next()))
          .map(JsonObject::encode)
          .containsExactlyInAnyOrder(
              "{\"op\":\"ok\",\"id\":1,\"subscription\":1}",
              "{\"op\":\"ok\",\"id\":2,\"existed\":true}");
    }
  }

  @Test
  void aSlowSocketMayPing() throws Exception {
    try (JsonSocket slow = new JsonSocket(HTTP, address(0));
        JsonSocket watcher = new JsonSocket(HTTP, address(0))) {
      watcher.ask("{'op':'subscribe','id':1,'filter':'pinged'}");
      slow.ask("{'op':'subscribe','id':1,'filter':'burst'}");
      slow.setReading(false);
      String burst = lines("burst", "x".repeat(2_000)).repeat(1_000);
      for (int i = 0; i < 6; i++) {
        ask(0, "POST", "/v1/messages", burst);
      }

      // What is read together with a ping takes effect, whatever comes of that.
      for (String payload : List.of("with the ping", "after it")) {
        slow.ping();
        slow.send("{'op':'publish','topic':'pinged','payload':'%s'}".formatted(payload));
        assertThat(watcher.next().getString("payload")).isEqualTo(payload);
      }
    }
  }

  @Test
  void aPortThatLeavesOrdersToFireUnreadIsClosed() throws Exception {
    ask(0, "PUT", "/v1/groups/deaf", "");
    ask(0, "POST", "/v1/groups/deaf/members", "{\"priority\": 1}");
    try (JsonSocket port = new JsonSocket(HTTP, address(0))) {
      for (int member = 0; member < 40; member++) {
        port.send("{'op':'group.join','group':'deaf'}");
      }
      await().until(() -> membersOf("deaf") == 41);
      port.setReading(false);

      String order = JsonObject.of("payload", "x".repeat(64 << 10)).encode();
      for (int orders = 0; orders < 12; orders++) {
        send(0, "POST", "/v1/groups/deaf/fire", order);
      }
      await().until(() -> membersOf("deaf") == 1);
    }
  }

  @Test
  void lastValuesComeFirstAndAConditionSelectsUntilItIsUnsubscribed() throws Exception {
    ask(0, "POST", "/v1/topics/kept/1?retain=true", "{\"temp\":90}");
    ask(0, "POST", "/v1/topics/kept/2?retain=true", "{\"temp\":10}");
    try (JsonSocket socket = new JsonSocket(HTTP, address(1))) {
      socket.ask("{'op':'subscribe','id':1,'filter':'kept/+','where':'temp > 80'}");
      ask(2, "POST", "/v1/messages", lines("kept/3", "{\"temp\":80}", "warm", "{\"temp\":81}"));

      assertThat(socket.next().getMap())
          .containsEntry("topic", "kept/1")
          .containsEntry("retain", true);
      assertThat(socket.next().getMap())
          .containsEntry("payload", "{\"temp\":81}")
          .containsEntry("retain", false);
      assertThat(socket.ask("{'op':'unsubscribe','id':2,'subscription':1}").getBoolean("existed"))
          .isTrue();
      assertThat(
              socket
                  .ask("{'op':'publish','id':3,'topic':'kept/4','payload':'{\\'temp\\':99}'}")
                  .encode())
          .isEqualTo("{\"op\":\"ok\",\"id\":3}");
      assertThat(socket.ask("{'op':'subscribe','id':4,'where':'temp >'}").getString("error"))
          .contains("column");
      assertThat(socket.ask("[1]").getString("error")).contains("one JSON object");
      assertThat(socket.ask("{'op':'fly'}").getString("error")).contains("publish, pull");
      assertThat(socket.ask("x".repeat(9 << 20)).getString("error")).contains("limit of 8 MiB");
    }
  }

  @Test
  void aNamedSubscriptionKeepsItsPlaceFromNodeToNodeAndDoorToDoor() throws Exception {
    ask(0, "PUT", "/v1/subscriptions/work", "{\"filter\": \"jobs/#\"}");
    ask(1, "POST", "/v1/messages", lines("jobs/a", "1", "2", "3", "4"));

    JsonObject first = ask(0, "POST", "/v1/subscriptions/work/pull?max=2", "");
    assertThat(payloads(first)).containsExactly("1", "2");
    assertThat(ask(1, "POST", "/v1/subscriptions/work/pull?max=2", "")).isEqualTo(first);
    try (JsonSocket socket = new JsonSocket(HTTP, address(0))) {
      String pull =
          "{'op':'pull','id':1,'name':'work','max':1,'ack':%d}".formatted(first.getLong("next"));
      assertThat(payloads(socket.ask(pull))).containsExactly("3");
    }
    try (NamedSubscription reader = clients.get(2).subscription("work")) {
      assertThat(reader.pull(10).messages()).map(TopicMessage::text).containsExactly("3", "4");
      reader.acknowledge();
    }
    ask(0, "POST", "/v1/subscriptions/work/pull?max=0&ack=1000000", "");
    ask(1, "POST", "/v1/topics/jobs/b", "5");
    assertThat(payloads(ask(0, "POST", "/v1/subscriptions/work/pull", ""))).containsExactly("5");

    assertThat(clients.get(1).subscriptions()).containsExactly("work");
    ask(2, "DELETE", "/v1/subscriptions/work", "");
    assertThat(send(0, "POST", "/v1/subscriptions/work/pull", "").statusCode()).isEqualTo(404);
    assertThat(ask(0, "GET", "/v1/subscriptions", "").getJsonArray("names")).isEmpty();
  }

  /** The reader gave up on one node and asked another. Both pulls wait, whichever comes first. */
  @Test
  void aPullThatComesLateDisturbsNoOther() throws Exception {
    String pull = "/v1/subscriptions/pager/pull";
    ask(2, "PUT", "/v1/subscriptions/pager", "{\"filter\": \"pages\"}");
    ask(2, "POST", "/v1/topics/pages", "1");
    String next = pull + "?ack=" + ask(2, "POST", pull, "").getLong("next");

    var first =
        HTTP.sendAsync(
            request(0, next).POST(BodyPublishers.noBody()).build(), BodyHandlers.ofString());
    assertThat(payloads(ask(1, "POST", next, ""))).isEmpty();
    assertThat(payloads(new JsonObject(succeeded(first.get())))).isEmpty();

    ask(2, "POST", "/v1/topics/pages", "2");
    assertThat(payloads(ask(1, "POST", pull, ""))).containsExactly("2");
    ask(2, "DELETE", "/v1/subscriptions/pager", "");
  }

  @Test
  void aSubscriberThatDoesNotReadSlowsNobodyAndLosesNothingInSilence() {
    var big = new TopicMessage("flood", ByteString.copyFrom(new byte[1 << 20]), 1, false);
    int count = 96;
    StrumClient client = clients.get(0);
    try (Subscriber strict = client.subscribe(Selection.of("flood"));
        Subscriber lossy =
            client.subscribe(Selection.of("flood"), new Subscriber.Options("", true, false));
        Subscriber quick = client.subscribe(Selection.of("flood"));
        Publisher publisher = client.publisher()) {
      for (int sent = 0; sent < count; sent++) {
        publisher.publish(big);
        assertThat(quick.receive().messages()).hasSize(1);
      }

      assertThatThrownBy(() -> receive(strict, count))
          .isInstanceOf(StrumException.class)
          .hasMessageContaining("queue overflowed");
      long heard = 0;
      long dropped = 0;
      while (heard + dropped < count) {
        Subscriber.News news = lossy.receive();
        heard += news.messages().size();
        dropped += news.dropped();
      }
      assertThat(dropped).isPositive().isEqualTo(count - heard);
    }
  }

  @Test
  void messagesAreStoredAtOnceOnEveryNodeAndNewAlertsComeBack() throws Exception {
    sql(
        0,
        """
        CREATE STREAM temps (temp DOUBLE, sensor AS SPLIT_INDEX(_topic, '/', 1),
          WATERMARK FOR _arrived AS _arrived) WITH ('topic' = 'plant/+/temp')
        """);
    ask(1, "POST", "/v1/topics/plant/old/temp", "99");
    publish(
        2,
        TopicMessage.of("plant/s17/temp", "21.5"),
        TopicMessage.of("plant/s17/temp", "warm"),
        TopicMessage.of("plant/s17/hum", "1"));
    assertThat(sql(0, "SELECT sensor, temp FROM temps"))
        .containsExactly(
            "{\"sensor\":\"old\",\"temp\":99.0}", "{\"sensor\":\"s17\",\"temp\":21.5}");
    assertThat(sql(0, "SELECT text, _topic AS topic FROM temps_rejects"))
        .containsExactly("{\"text\":\"warm\",\"topic\":\"plant/s17/temp\"}");

    try (Subscriber alerts = clients.get(1).subscribe(Selection.of("streams/hot"));
        MqttClient device = new MqttClient(nodes.get(2), "none");
        MqttClient forger = new MqttClient(nodes.get(2), "none")) {
      sql(0, "CREATE STREAM hot AS SELECT sensor, temp FROM temps WHERE temp > 80");
      assertThatThrownBy(() -> forger.publish("streams/hot", BINARY))
          .hasStackTraceContaining("DISCONNECT");
      device.publish("plant/new/temp", ByteString.copyFromUtf8("81"));
      assertThat(receive(alerts, 1))
          .containsExactly(TopicMessage.of("streams/hot", "{\"sensor\":\"new\",\"temp\":81.0}"));
    }

    sql(0, "DROP STREAM hot; ALTER STREAM temps SET ('topic' = 'moved/#')");
    ask(1, "POST", "/v1/messages", lines("plant/gone/temp", "1") + lines("moved/here", "2"));
    assertThat(sql(2, "SELECT sensor FROM temps WHERE temp < 3"))
        .containsExactly("{\"sensor\":\"here\"}");
    sql(0, "DROP STREAM temps");
    ask(1, "POST", "/v1/topics/moved/here", "3");
  }

  @Test
  void theWatermarkMovesBetweenMessagesOfOneBatchButNotInsideOne() throws Exception {
    sql(
        0,
        "CREATE STREAM timed (ts TIMESTAMP(0), WATERMARK FOR ts AS ts) WITH ('topic' = 'timed')");
    ask(
        1,
        "POST",
        "/v1/messages",
        lines("timed", "[1600000005, 1600000001]", "1600000009", "1600000007"));

    assertThat(sql(2, "SELECT ts FROM timed WHERE _late"))
        .containsExactly("{\"ts\":\"2020-09-13T12:26:47\"}");
  }

  @Test
  void aTopicIsMadeAMeshInSql() throws Exception {
    sql(0, "ALTER TOPIC 'alarm/fire' SET ('mode' = 'mesh')");
    try (Subscriber bell = clients.get(1).subscribe(Selection.of("alarm/fire"))) {
      ask(2, "POST", "/v1/topics/alarm/fire", "now");
      assertThat(receive(bell, 1)).map(TopicMessage::text).containsExactly("now");
    }
    assertThat(sql(2, "SHOW TOPICS"))
        .anyMatch(row -> row.startsWith("{\"name\":\"alarm/fire\",\"mode\":\"mesh\""));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          POST | /v1/topics/a/+ | x | 400 | has a wildcard
          POST | /v1/topics/ | x | 400 | cannot be empty
          POST | /v1/topics/%FF | x | 400 | not UTF-8
          POST | /v1/topics/streams/hot | x | 400 | results of queries
          POST | /v1/topics/a?qos=2 | x | 400 | 0 or 1
          POST | /v1/topics/a?retain=yes | x | 400 | true or false
          POST | /v1/messages | {"topic":"a"} | 400 | line 1: the field 'payload' is missing
          GET | /v1/topics/a/%23/b | `` | 400 | must come last
          GET | /v1/topics/a?where=temp+%3E | `` | 400 | syntax error
          GET | /v1/topics/a?count=0 | `` | 400 | 1 or more
          POST | /v1/subscriptions/none/pull?max=-1 | `` | 400 | 'max' is from 0
          DELETE | /v1/subscriptions/none | `` | 404 | no subscription named
          GET | /v1/ws | `` | 400 | only WebSockets
          POST | /v1/sql | CREATE STREAM x (a INT) WITH ('topic' = 'a#') | 400 | a whole level
          POST | /v1/sql | CREATE STREAM x (a INT) WITH ('topic' = 'streams/y') | 400 | SELECT from
          POST | /v1/sql | ALTER TOPIC 'a/#' SET ('mode' = 'mesh') | 400 | has a wildcard
          POST | /v1/sql | ALTER TOPIC 'a' SET ('mode' = 'star') | 400 | 'mesh' or 'tree'
          """)
  void badRequestsAreRefused(String method, String target, String body, int status, String cause)
      throws Exception {
    HttpResponse<String> answer = send(0, method, target, body);

    assertThat(new JsonObject(answer.body()).getString("error")).contains(cause);
    assertThat(answer.statusCode()).isEqualTo(status);
  }

  @Test
  void aPublisherFailsWithItsRefusedMessage() throws Exception {
    assertThatThrownBy(() -> publish(0, TopicMessage.of("streams/hot", "forged")))
        .isInstanceOf(UserException.class)
        .hasMessageContaining("results of queries");
    assertThat(send(0, "POST", "/v1/topics/a", "x".repeat((4 << 20) + 1)).statusCode())
        .isEqualTo(413);
  }

  @Test
  @Order(Integer.MAX_VALUE)
  void clientsCarryOnInOrderWhenTheirNodeIsLost() {
    List<String> sent = IntStream.range(0, 30_000).mapToObj(Integer::toString).toList();
    StrumClient client = clients.get(0);
    client.createSubscription("all", Selection.of("counted"));
    awaitTolerance();
    try (Subscriber live = client.subscribe(Selection.of("after"));
        NamedSubscription named = client.subscription("all")) {
      named.acknowledge();
      try (Publisher publisher = client.publisher()) {
        sent.subList(0, 20_000)
            .forEach(text -> publisher.publish(TopicMessage.of("counted", text)));
        nodes.get(0).close();
        sent.subList(20_000, 30_000)
            .forEach(text -> publisher.publish(TopicMessage.of("counted", text)));
      }

      Set<String> firstSeen = new LinkedHashSet<>();
      while (!firstSeen.contains("29999")) {
        named.pull(10_000).messages().forEach(message -> firstSeen.add(message.text()));
      }
      assertThat(List.copyOf(firstSeen).equals(sent)).isTrue();
      assertThat(live.receive().resumed()).isTrue();
      publish(1, TopicMessage.of("after", "again"));
      assertThat(receive(live, 1)).map(TopicMessage::text).containsExactly("again");
    }
  }

  private static int membersOf(String group) throws Exception {
    return ask(0, "GET", "/v1/groups/" + group, "").getJsonArray("members").size();
  }

  private static void awaitTolerance() {
    await()
        .atMost(Duration.ofSeconds(90))
        .until(() -> ask(0, "GET", "/v1/status", "").getBoolean("tolerates_failure"));
  }

  private static void publish(int node, TopicMessage... messages) {
    try (Publisher publisher = clients.get(node).publisher()) {
      Stream.of(messages).forEach(publisher::publish);
    }
  }

  private static List<TopicMessage> receive(Subscriber subscriber, int count) {
    List<TopicMessage> messages = new ArrayList<>();
    while (messages.size() < count) {
      messages.addAll(subscriber.receive().messages());
    }
    return messages;
  }

  private static String lines(String topic, String... payloads) {
    return Stream.of(payloads)
        .map(payload -> JsonObject.of("topic", topic, "payload", payload) + "\n")
        .reduce("", String::concat);
  }

  private static List<String> payloads(JsonObject page) {
    return page.getJsonArray("messages").stream()
        .map(message -> ((JsonObject) message).getString("payload"))
        .toList();
  }

  private static Stream<String> follow(int node, String filter) throws Exception {
    return HTTP.send(request(node, "/v1/topics/" + filter).build(), BodyHandlers.ofLines()).body();
  }

  private static List<String> sql(int node, String script) throws Exception {
    return succeeded(send(node, "POST", "/v1/sql?snapshot=true", script)).lines().toList();
  }

  private static JsonObject ask(int node, String method, String target, String body)
      throws Exception {
    return new JsonObject(succeeded(send(node, method, target, body)));
  }

  private static String succeeded(HttpResponse<String> answer) {
    assertThat(answer.statusCode()).as(answer.body()).isEqualTo(200);
    return answer.body();
  }

  private static HttpResponse<String> send(int node, String method, String target, String body)
      throws Exception {
    return HTTP.send(
        request(node, target).method(method, BodyPublishers.ofString(body)).build(),
        BodyHandlers.ofString());
  }

  private static HttpRequest.Builder request(int node, String target) {
    return HttpRequest.newBuilder(URI.create("http://" + address(node) + target));
  }

  private static String address(int node) {
    return nodes.get(node).self().address();
  }
}
