package dev.strum.node.mqtt;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.google.common.io.Closer;
import com.google.common.primitives.Bytes;
import dev.strum.columns.UserException;
import dev.strum.node.daemon.Node;
import dev.strum.node.daemon.NodeOptions;
import dev.strum.pubsub.session.Greeting;
import dev.strum.pubsub.session.Session;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufAllocatorMetricProvider;
import io.netty.handler.codec.mqtt.MqttVersion;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.WebSocket;
import io.vertx.core.http.WebSocketClient;
import io.vertx.core.http.WebSocketConnectOptions;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Both specifications and the door's limits, against one node in this process. */
class MqttDoorTest {
  private static final int SCENARIOS_AT_ONCE = 16;

  @TempDir static Path folder;
  private static Node node;
  private static int port;

  @BeforeAll
  static void start() throws InterruptedException {
    node = Node.start(options("node", 0));
    port = node.mqttPort().orElseThrow();
  }

  @AfterAll
  static void stop() {
    node.close();
  }

  /** They run side by side, since some must wait for seconds. */
  @TestFactory
  List<DynamicTest> normativeStatements() throws IOException {
    ExecutorService threads = Executors.newFixedThreadPool(SCENARIOS_AT_ONCE);
    List<DynamicTest> tests = new ArrayList<>();
    for (String file : List.of("connecting", "sessions", "publishing", "subscribing", "packets")) {
      for (Scenario scenario : Scenario.read(file)) {
        Future<?> run =
            threads.submit(
                () -> {
                  scenario.run(port);
                  return null;
                });
        tests.add(dynamicTest(scenario.title, run::get));
      }
    }
    threads.shutdown();
    return tests;
  }

  @Test
  void aTakenPortIsRefusedWithTheFlagThatChoosesAnother() {
    assertThatThrownBy(() -> Node.start(options("second", port)))
        .isInstanceOf(UserException.class)
        .hasMessageContainingAll("MQTT on 127.0.0.1:" + port, "--mqtt-port");
  }

  @Test
  void aLoneWildcardMatchesAllButReservedTopics() throws IOException {
    try (Wire client = Wire.connect(port, "-")) {
      client.ask("SUBSCRIBE # handling=2", "SUBACK id=1 0x00");
      client.send("PUBLISH $SYS/load 1");
      client.ask("PUBLISH /load 2", "PUBLISH /load 2");
    }
  }

  @Test
  void membersOfAGroupShareItsMessages() throws IOException {
    try (Wire publisher = Wire.connect(port, "-");
        Wire one = Wire.connect(port, "-");
        Wire other = Wire.connect(port, "-")) {
      List<String> all = IntStream.range(0, 40).mapToObj(i -> "PUBLISH jobs " + i).toList();
      one.ask("SUBSCRIBE $share/workers/jobs", "SUBACK id=1 0x00");
      other.ask("SUBSCRIBE $share/workers/jobs", "SUBACK id=1 0x00");
      for (String message : all) {
        publisher.ask(message + " qos=1", "PUBACK");
      }
      List<String> got = new ArrayList<>();
      for (Wire member : List.of(one, other)) {
        List<String> share = member.drain();
        assertThat(share).isNotEmpty();
        got.addAll(share);
      }
      assertThat(got).containsExactlyInAnyOrderElementsOf(all);
    }
  }

  /** [MQTT-3.3.2-6] of version 5. */
  @Test
  void aMessageTellsHowMuchOfItsLifeIsLeft() throws IOException {
    try (Wire client = Wire.connect(port, "-")) {
      client.ask("PUBLISH aging x qos=1 retain ttl=1000", "PUBACK");
      await()
          .until(
              () -> {
                client.ask("SUBSCRIBE aging", "SUBACK");
                return client.receive().number("ttl", 0);
              },
              seconds -> seconds > 900 && seconds < 1000);
    }
  }

  @Test
  void aSlowSubscriberDelaysNobodyAndIsToldBeforeItLosesAMessageOfQosOne() throws IOException {
    String padding = "x".repeat(1 << 20);
    int count = 75;
    try (Wire publisher = Wire.connect(port, "-");
        Wire quick = Wire.connect(port, "-");
        Wire stalled = Wire.connect(port, "- will=bulk/will");
        Wire lossy = Wire.connect(port, "-")) {
      quick.ask("SUBSCRIBE bulk/+", "SUBACK id=1 0x00");
      stalled.ask("SUBSCRIBE bulk/+ qos=1", "SUBACK id=1 0x01");
      lossy.ask("SUBSCRIBE bulk/+", "SUBACK id=1 0x00");
      List<String> topics = new ArrayList<>();
      for (int i = 0; i < count; i++) {
        publisher.ask("PUBLISH bulk/" + i + " " + padding + " qos=1", "PUBACK");
        topics.add(quick.receive().all().get(1));
      }
      topics.add(quick.receive().all().get(1));
      assertThat(topics).doesNotHaveDuplicates().contains("bulk/will");

      Words packet = stalled.receive();
      for (int i = 0; packet.has("PUBLISH"); i++, packet = stalled.receive()) {
        assertThat(packet.all().subList(1, 3)).isEqualTo(List.of("bulk/" + i, padding));
      }
      // The reason is lost if the client reads nothing for seconds after it.
      assertThat(packet.toString()).matches("DISCONNECT 0x97 .*queue.*|closed");
      assertThat(lossy.drain().size()).isBetween(1, count - 1);
    }
  }

  @Test
  void moreRetainedMessagesThanOnePageAllArriveAheadOfNewerOnes() throws IOException {
    String padding = "x".repeat(100_000);
    int count = 60;
    try (Wire client = Wire.connect(port, "- window=3")) {
      for (int i = 0; i < count; i++) {
        client.ask("PUBLISH many/" + i + " " + padding + " qos=1 retain", "PUBACK");
      }
      client.ask("SUBSCRIBE many/+ qos=1", "SUBACK id=1 0x01");
      client.send("PUBLISH many/new x");
      List<String> topics = new ArrayList<>();
      for (int i = 0; i < count; i++) {
        Words packet = client.receive();
        topics.add(packet.all().get(1));
        client.send("PUBACK id=" + packet.number("id", 0));
      }
      assertThat(topics).doesNotHaveDuplicates().doesNotContain("many/new");
      assertThat(client.receive()).hasToString("PUBLISH many/new x");
    }
  }

  @Test
  void retainedMessagesThatWaitTheirTurnFollowChangesOfTheirSubscription() throws IOException {
    String padding = "x".repeat(1 << 20);
    try (Wire client = Wire.connect(port, "- window=1")) {
      for (String topic : List.of("a/1", "a/2", "a/3", "a/4")) {
        client.ask("PUBLISH turn/" + topic + " " + padding + " qos=1 retain", "PUBACK");
      }
      client.ask("PUBLISH turn/dropped x qos=1 retain", "PUBACK");
      client.ask("PUBLISH turn/changed x qos=1 retain", "PUBACK");
      client.ask("SUBSCRIBE turn/a/+ qos=1", "SUBACK");
      Words packet = client.receive();
      client.ask("SUBSCRIBE turn/dropped,turn/changed subscription=1", "SUBACK");
      client.ask("UNSUBSCRIBE turn/dropped", "UNSUBACK");
      client.ask("SUBSCRIBE turn/changed subscription=2", "SUBACK");

      for (; packet.has("qos=1"); packet = client.receive()) {
        client.send("PUBACK id=" + packet.number("id", 0));
      }
      assertThat(packet).hasToString("PUBLISH turn/changed x retain subscription=2");
      assertThat(client.drain()).isEmpty();
    }
  }

  @Test
  void aClientThatReadsNothingMayPublishButNotPileUpAnswers() throws IOException {
    try (Wire watcher = Wire.connect(port, "-");
        Wire deaf = Wire.connect(port, "- will=deaf/will")) {
      watcher.ask("SUBSCRIBE deaf/+", "SUBACK");
      deaf.ask("SUBSCRIBE noise", "SUBACK");
      for (int i = 0; i < 8; i++) {
        watcher.ask("PUBLISH noise " + "x".repeat(1 << 20) + " qos=1", "PUBACK");
      }

      deaf.send(repeated(deaf.encode("PUBLISH unheard x"), 120_000));
      deaf.send("PUBLISH deaf/news x");
      assertThat(watcher.receive()).hasToString("PUBLISH deaf/news x");

      deaf.send(repeated(deaf.encode("UNSUBSCRIBE x"), 5_000));
      deaf.send("PUBLISH deaf/news x");
      assertThat(watcher.receive()).hasToString("PUBLISH deaf/will gone");
    }
  }

  @Test
  void largePropertiesAreNotCopiedForEachClientThatReadsNothing() throws IOException {
    String properties = (" user=k:" + "v".repeat(60_000)).repeat(60);
    try (Closer opened = Closer.create()) {
      Wire publisher = opened.register(Wire.connect(port, "-"));
      Wire last = publisher;
      for (int i = 0; i < 40; i++) {
        last = opened.register(Wire.connect(port, "-"));
        last.ask("SUBSCRIBE heavy", "SUBACK");
      }
      var memory = ((ByteBufAllocatorMetricProvider) ByteBufAllocator.DEFAULT).metric();
      long bytesBefore = memory.usedDirectMemory();

      // The system's buffers take the first.
      for (int i = 0; i < 2; i++) {
        publisher.ask("PUBLISH heavy x qos=1" + properties, "PUBACK");
        assertThat(last.receive()).hasToString("PUBLISH heavy x" + properties);
      }
      // Copies would take 140 MB.
      assertThat(memory.usedDirectMemory() - bytesBefore).isLessThan(60_000_000);
    }
  }

  @Test
  void aPublisherThatRunsFarAheadOfTheDiskIsHeldBackAndThenAnsweredInOrder() throws IOException {
    String padding = "x".repeat(500_000);
    try (Wire client = Wire.connect(port, "-")) {
      for (int id = 1; id <= 24; id++) {
        client.send("PUBLISH ahead " + padding + " qos=1 retain id=" + id);
      }
      for (int id = 1; id <= 24; id++) {
        assertThat(client.receive()).hasToString("PUBACK id=" + id);
      }
    }
  }

  @Test
  void limitsAreNamedWhenTheyAreMet() throws IOException {
    try (Wire client = new Wire(port, MqttVersion.MQTT_5)) {
      client.ask(
          "CONNECT " + "x".repeat(Greeting.MAX_CLIENT_ID_BYTES + 1),
          "CONNACK 0x85 new why=a client id has 512 bytes at most");
    }
    String filters =
        IntStream.range(0, Session.MAX_SUBSCRIPTIONS)
            .mapToObj(i -> "limit/a/b/c/" + i)
            .collect(Collectors.joining(","));
    try (Wire client = Wire.connect(port, "-")) {
      client.ask("SUBSCRIBE " + filters, "SUBACK id=1" + " 0x00".repeat(Session.MAX_SUBSCRIPTIONS));
      client.ask(
          "SUBSCRIBE limit/a/b/c/0,limit/more",
          "SUBACK id=1 0x00 0x97 why=a session has 1000 subscriptions at most");
      client.ask(
          "PUBLISH " + "/".repeat(200) + " x",
          "DISCONNECT 0x90 why=a topic has 200 levels at most");
    }
  }

  /** [MQTT-6.0.0-1] to [MQTT-6.0.0-4], in both specifications. */
  @Test
  void aWebSocketCarriesPacketsInAnyBinaryFramesAndNoText() throws Exception {
    Vertx vertx = Vertx.vertx();
    try (Wire watcher = Wire.connect(port, "-")) {
      watcher.ask("SUBSCRIBE web/+", "SUBACK id=1 0x00");
      WebSocketClient client = vertx.createWebSocketClient();
      var options =
          new WebSocketConnectOptions()
              .setAbsoluteURI("ws://" + node.self().address() + "/mqtt")
              .addSubProtocol("mqtt");
      WebSocket socket = client.connect(options).await();
      assertThat(socket.subProtocol()).isEqualTo("mqtt");
      Buffer received = Buffer.buffer();
      var echoed = new CompletableFuture<Void>();
      socket.binaryMessageHandler(
          bytes -> {
            if (received.appendBuffer(bytes).toString(UTF_8).endsWith("hello")) {
              echoed.complete(null);
            }
          });
      byte[] packets =
          Bytes.concat(
              watcher.encode("CONNECT - will=web/will"),
              watcher.encode("SUBSCRIBE web/t"),
              watcher.encode("PUBLISH web/t hello"));
      socket.writeBinaryMessage(Buffer.buffer(Arrays.copyOf(packets, 5)));
      socket.writeBinaryMessage(Buffer.buffer(Arrays.copyOfRange(packets, 5, packets.length)));
      echoed.get(1, TimeUnit.MINUTES);
      assertThat(watcher.receive()).hasToString("PUBLISH web/t hello");

      socket.writeTextMessage("hello");
      assertThat(watcher.receive()).hasToString("PUBLISH web/will gone");
    } finally {
      vertx.close().await();
    }
  }

  private static byte[] repeated(byte[] packet, int count) {
    return Bytes.concat(Collections.nCopies(count, packet).toArray(byte[][]::new));
  }

  private static NodeOptions options(String data, int mqttPort) {
    return NodeOptions.of(folder.resolve(data)).onPorts(0, OptionalInt.of(mqttPort));
  }
}
