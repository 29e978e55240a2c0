package dev.strum.node.limits;

import static dev.strum.node.daemon.TestRing.eventually;
import static dev.strum.node.limits.MqttClient.NONE;
import static dev.strum.node.limits.RequestProbes.pad;
import static dev.strum.node.limits.SocketClient.request;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Comparators;
import com.google.common.collect.Sets;
import com.google.common.primitives.Bytes;
import io.vertx.core.buffer.Buffer;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds real nodes with a small heap to the values that docs/limits.md gives. */
@Tag("long")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class LimitsTest {
  private static final String CONNECTIONS = "Connections to the main port";
  private static final String RECEIVING =
      "Bytes of messages that are half received or wait their turn";
  private static final String ARRIVAL =
      "The time for a body, or a message of over 16 KiB, to arrive";
  private static final String CONNECT_TIME = "The time to send a CONNECT";

  /** The quickest of so many refusals counts, which leaves out cold code and a busy machine. */
  private static final int TIMINGS = 20;

  private static final int CROWD = 6;
  private static final int FREE_BYTES = 16 << 10;

  /** A client that has stopped halfway, and what it then hears and when. */
  private record Stall(String limit, String refusal, Future<Map.Entry<Refused, Duration>> end) {}

  private static final ExecutorService THREADS = Executors.newCachedThreadPool();
  private static final List<Stall> STALLS = new ArrayList<>();

  @TempDir private static Path folder;
  private static Map<String, Integer> page;
  private static SmallNode node;

  /** It is given what stays, so that in the end it is at all of those limits together. */
  private static SmallNode filled;

  @BeforeAll
  static void start() throws Exception {
    page = Page.read(SmallNode.HEAP_BYTES);
    filled = new SmallNode(folder);
    filled.awaitReady();
    filled.sql(SqlProbes.STREAMS);
    stallOnEachDoor();
  }

  /** It is the same for all tests, unless one has killed it. */
  @BeforeEach
  void startNode() throws Exception {
    if (node == null || !node.isAlive()) {
      node = new SmallNode(folder);
      node.awaitReady();
      node.sql(RequestProbes.STREAMS + SqlProbes.STREAMS);
    }
  }

  @AfterAll
  static void stop() throws Exception {
    THREADS.shutdownNow();
    node.kill();
    filled.kill();
    filled.closeClients();
  }

  @AfterEach
  void theNodesGoOnServing() throws Exception {
    node.closeClients();
    for (SmallNode each : List.of(node, filled)) {
      assertThat(each.isAlive()).as(each.log()).isTrue();
      eventually(() -> assertThat(each.sql("SELECT COUNT(*) AS n FROM heat")).contains("\"n\":0"));
    }
    eventually(() -> MqttClient.connected(node).ask(MqttClient.publish("a", NONE, 1)));
    node.closeClients();
  }

  static Stream<Probe> probes() {
    return Stream.of(
            RequestProbes.ofRequests(),
            RequestProbes.ofRows(),
            SqlProbes.all(),
            TopicProbes.ofTopics(),
            TopicProbes.ofMqtt(),
            CapacityProbes.ofNode(),
            CapacityProbes.ofRing(),
            TopicProbes.ofGroups())
        .flatMap(List::stream);
  }

  @Test
  void everyLimitOnThePageIsTried() {
    Set<String> probed = probes().map(Probe::limit).collect(toSet());
    assertThat(Sets.union(probed, Set.of(CONNECTIONS, RECEIVING, ARRIVAL, CONNECT_TIME)))
        .containsExactlyInAnyOrderElementsOf(page.keySet());
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("probes")
  void itsValueIsAcceptedAndMoreIsRefusedAtOnce(Probe probe) throws Exception {
    SmallNode target = probe.kind() == Probe.Kind.LASTING ? filled : node;
    int value = page.get(probe.limit());
    int margin = (int) (value * probe.margin());
    Probe.Attempt atValue = probe.maker().make(target, value - margin);
    insist(atValue);
    if (probe.kind() == Probe.Kind.SIZE) {
      crowd(atValue);
    }
    assertRefusedAtOnce(probe.maker().make(target, value + margin + 1), probe.refusal(), value);
  }

  @Test
  void idleAndHalfSentRequestsMakeWayForNewConnections() throws Exception {
    List<Socket> idle = new ArrayList<>();
    for (int count = 0; count < page.get(CONNECTIONS); count++) {
      idle.add(node.begin(count % 2 == 0 ? "GET /health HTTP/1.1\r\nHo" : ""));
      // Now and then one is answered, so as not to outrun the node's queue of new connections.
      if (count % 64 == 63) {
        finishRequest(idle.get(count), "GET /health HTTP/1.1\r\nHo");
      }
    }
    finishRequest(idle.get(0), "");
    finishRequest(node.begin(""), "GET /health HTTP/1.1\r\nHo");
    assertThat(idle.get(1).getInputStream().read()).isEqualTo(-1);
    finishRequest(idle.get(2), "");
  }

  @Test
  void halfReceivedMessagesShareOneQuotaOnAllDoors() throws Exception {
    int value = page.get(RECEIVING);
    int each = 1 << 20;
    byte[] packet = TopicProbes.packetOf(each + FREE_BYTES);
    List<MqttClient> halfway = new ArrayList<>();
    for (int held = 0; held < value; held += each) {
      // The answer to the CONNECT shows that the start of the next packet has been read too.
      byte[] start = Bytes.concat(MqttClient.connect("", NONE), Arrays.copyOf(packet, 8));
      halfway.add(new MqttClient(node).ask(start));
    }
    GrpcClient grpc = new GrpcClient(node);
    Buffer message = GrpcClient.frame(new byte[FREE_BYTES + 1]);
    assertRefusedAtOnce(() -> grpc.call("Strum/Members", message), "status 14", value);
    assertRefusedAtOnce(() -> MqttClient.connected(node).ask(packet), "0x89", value);
    assertRefusedAtOnce(() -> new SocketClient(node).ask(pad("", each)), "1013", value);
    for (MqttClient client : halfway) {
      client.ask(Arrays.copyOfRange(packet, 8, packet.length));
    }
  }

  @Test
  void largeMessagesForManySubscribersWhoReadNothingEndSomeOfThem() throws Exception {
    List<Socket> deaf = new ArrayList<>();
    for (int count = 0; count < 200; count++) {
      deaf.add(node.begin("GET /v1/topics/loud HTTP/1.1\r\nHost: localhost\r\n\r\n"));
      SmallNode.expectSuccess(deaf.get(count));
    }
    for (String filling : List.of("\0", "\"", "x")) {
      node.ask("POST", "/v1/topics/loud?retain=true", filling.repeat(3 << 20));
    }
    SocketClient late = new SocketClient(node);
    for (int count = 0; count < 200; count++) {
      late.send(request("subscribe", "filter", "loud"), true);
    }
    Refused ended =
        catchThrowableOfType(
            Refused.class,
            () -> {
              while (true) {
                late.expectSuccess();
              }
            });
    assertThat(ended).hasMessageContaining("queue overflowed");
  }

  @Test
  @Order(Integer.MAX_VALUE - 1)
  void aClientThatStopsHalfwayIsSentAwayOnceItsTimeIsUp() throws Exception {
    for (Stall stall : STALLS) {
      int seconds = page.get(stall.limit);
      assertThat(stall.end.get().getKey()).hasMessageContaining(stall.refusal);
      assertThat(stall.end.get().getValue().toSeconds()).isBetween((long) seconds, 2L * seconds);
    }
  }

  @Test
  @Order(Integer.MAX_VALUE)
  void allThoseRefusalsLeaveFewLinesInTheLog() throws IOException {
    assertThat(node.log() + filled.log()).doesNotContain("warning", "Exception");
    assertThat(node.log().lines()).hasSizeLessThan(100);
  }

  private static void stallOnEachDoor() throws Exception {
    String slow = page.get(ARRIVAL) + " seconds";
    String part = pad("", 2 * FREE_BYTES);
    stall(
        ARRIVAL,
        slow,
        () ->
            SmallNode.expectSuccess(
                filled.begin(CapacityProbes.query("SELECT 1").replace("SELECT 1", "SEL"))));
    stall(
        ARRIVAL,
        slow,
        () ->
            new GrpcClient(filled)
                .open("Strum/Sql", GrpcClient.frame(new byte[part.length()]).slice(0, 8)));
    stall(
        ARRIVAL,
        slow,
        () -> {
          SocketClient client = new SocketClient(filled);
          client.send(part, false);
          client.expectSuccess();
        });
    stall(
        ARRIVAL,
        slow,
        () ->
            MqttClient.connected(filled)
                .ask(Arrays.copyOf(TopicProbes.packetOf(part.length()), 8)));
    stall(CONNECT_TIME, "closed", () -> new MqttClient(filled).expectSuccess());
  }

  private static void stall(String limit, String refusal, Probe.Attempt attempt) {
    Stopwatch clock = Stopwatch.createStarted();
    var end =
        THREADS.submit(
            () -> Map.entry(catchThrowableOfType(Refused.class, attempt::run), clock.elapsed()));
    STALLS.add(new Stall(limit, refusal, end));
  }

  private static void finishRequest(Socket socket, String start) throws Exception {
    socket.getOutputStream().write((start + "st: localhost\r\n\r\n").getBytes(UTF_8));
    SmallNode.expectSuccess(socket);
  }

  /** The node may still hold what the clients of the test before had. */
  private static void insist(Probe.Attempt attempt) throws Exception {
    for (Stopwatch clock = Stopwatch.createStarted(); ; ) {
      try {
        attempt.run();
        return;
      } catch (Refused refusal) {
        if (clock.elapsed().toSeconds() > 5) {
          throw refusal;
        }
      }
    }
  }

  /** Each of several clients at once is served, or told that the node has no room just now. */
  private static void crowd(Probe.Attempt attempt) throws Exception {
    List<Future<Refused>> refusals = new ArrayList<>();
    for (int client = 0; client < CROWD; client++) {
      refusals.add(THREADS.submit(() -> catchThrowableOfType(Refused.class, attempt::run)));
    }
    for (Future<Refused> refusal : refusals) {
      if (refusal.get() != null) {
        assertThat(refusal.get().getMessage()).containsAnyOf("try again", "end some others");
      }
    }
  }

  private static void assertRefusedAtOnce(Probe.Attempt attempt, String code, int value) {
    Duration quickest = SmallNode.DEADLINE;
    for (int timing = 0; timing < TIMINGS && quickest.toSeconds() > 0; timing++) {
      Stopwatch clock = Stopwatch.createStarted();
      Refused refusal = catchThrowableOfType(Refused.class, attempt::run);
      quickest = Comparators.min(quickest, clock.elapsed());
      assertThat(refusal).as("a refusal").isNotNull().hasMessageContaining(code);
      assertThat(refusal.getMessage().replace(",", ""))
          .containsPattern(
              "(?<!\\d)(%d(?!\\d)|%d KiB|%d MiB)".formatted(value, value >> 10, value >> 20));
    }
    assertThat(quickest).isLessThan(Duration.ofSeconds(1));
  }
}
