package dev.strum.node.daemon;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.vertx.core.Vertx;
import io.vertx.core.http.Http2Settings;
import io.vertx.core.http.HttpClientAgent;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.http.StreamResetException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Clients that never get as far as a token, against a node with a heap of 256 MB. They are the same
 * to an open ring, where thousands of them cost no handshakes.
 */
@Tag("long")
class StrangersTest {
  private static final int REQUESTS = 1024;
  private static final int MQTT_CONNECTIONS = 4096;
  private static final int RECEIVING_BYTES = 32 << 20;

  private static final String CONNECT = "100c00044d5154540402003c0000";
  private static final String CONNACK = "20020000";
  private static final String PING = "c000";
  private static final String PONG = "d000";

  private static TestRing ring;
  private static NodeProcess node;
  private final List<Socket> sockets = new ArrayList<>();

  @BeforeAll
  static void start(@TempDir Path folder) throws IOException {
    ring = new TestRing(folder);
    node = ring.add("a").withMqtt().launch().awaitReady();
  }

  @AfterAll
  static void stop() {
    ring.close();
  }

  @AfterEach
  void hangUp() throws IOException {
    for (Socket socket : sockets) {
      socket.close();
    }
  }

  @Test
  void theyMakeWayAtTheMqttPortAndClientsDoNot() throws IOException {
    Socket first = ask(open(node.mqttPort()), CONNECT, CONNACK);
    for (int count = 0; count < MQTT_CONNECTIONS; count++) {
      open(node.mqttPort());
      if (count % 64 == 63) {
        ask(open(node.mqttPort()), CONNECT, CONNACK);
      }
    }
    ask(first, PING, PONG);
  }

  @Test
  void theirWebSocketsMakeWayAndThoseOfClientsDoNot() throws Exception {
    Socket first = ask(openWebSocket(), frame(CONNECT), "8204" + CONNACK);
    for (int count = 0; count < REQUESTS; count++) {
      openWebSocket();
    }
    assertThat(node.ask("GET", "/v1/status", "", TestRing.DEADLINE).status()).isEqualTo(200);
    ask(first, frame(PING), "8202" + PONG);
  }

  @Test
  void theirHalfSentPacketsLeaveRoomForLargeMessages() throws IOException {
    int connectBytes = 128 << 10;
    for (int held = 0; held < 2 * RECEIVING_BYTES; held += connectBytes) {
      ask(open(node.mqttPort()), "10808008", "");
    }
    Socket client = ask(open(node.mqttPort()), CONNECT, CONNACK);
    // A PUBLISH of 2 MiB on the topic "a", with a QoS of 1.
    ask(client, "32808080010001610001" + "00".repeat((2 << 20) - 5), "40020001");
  }

  @Test
  void answersThatTheyDoNotTakeCannotPileUp() {
    Vertx vertx = Vertx.vertx();
    HttpClientAgent deaf =
        vertx.createHttpClient(
            new HttpClientOptions()
                .setProtocolVersion(HttpVersion.HTTP_2)
                .setHttp2ClearTextUpgrade(false)
                .setInitialSettings(new Http2Settings().setInitialWindowSize(1)));
    try {
      assertThatThrownBy(
              () -> {
                for (int count = 0; count < 100; count++) {
                  deaf.request(HttpMethod.GET, node.port(), "127.0.0.1", "/")
                      .compose(
                          request ->
                              request
                                  .send()
                                  .map(answer -> answer.exceptionHandler(closed -> {}).pause()))
                      .await();
                }
              })
          .isInstanceOf(StreamResetException.class);
    } finally {
      vertx.close().await();
    }
  }

  private Socket open(int port) throws IOException {
    Socket socket = new Socket(InetAddress.getLoopbackAddress(), port);
    socket.setSoTimeout((int) TestRing.DEADLINE.toMillis());
    sockets.add(socket);
    return socket;
  }

  private Socket openWebSocket() throws IOException {
    Socket socket = open(node.port());
    String request =
        """
        GET /mqtt HTTP/1.1
        Host: localhost
        Connection: Upgrade
        Upgrade: websocket
        Sec-WebSocket-Version: 13
        Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==
        Sec-WebSocket-Protocol: mqtt

        """;
    socket.getOutputStream().write(request.replace("\n", "\r\n").getBytes(ISO_8859_1));
    StringBuilder head = new StringBuilder();
    while (head.indexOf("\r\n\r\n") < 0) {
      head.append((char) socket.getInputStream().readNBytes(1)[0]);
    }
    assertThat(head).startsWith("HTTP/1.1 101");
    return socket;
  }

  /** A short binary frame, under a mask of zeros. */
  private static String frame(String packet) {
    return "82%02x00000000%s".formatted(0x80 | packet.length() / 2, packet);
  }

  /** Both are in hexadecimal. */
  private static Socket ask(Socket socket, String sent, String expected) throws IOException {
    socket.getOutputStream().write(HexFormat.of().parseHex(sent));
    byte[] answer = socket.getInputStream().readNBytes(expected.length() / 2);
    assertThat(HexFormat.of().formatHex(answer)).isEqualTo(expected);
    return socket;
  }
}
