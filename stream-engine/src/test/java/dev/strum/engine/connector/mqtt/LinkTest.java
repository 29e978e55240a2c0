package dev.strum.engine.connector.mqtt;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strum.engine.connector.Confinement;
import dev.strum.engine.connector.Scans;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.InstantSource;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A link to a broker that this test plays, packet by packet. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class LinkTest {
  private static final int CONNECT = 0x10;
  private static final int DISCONNECT = 0xE0;
  private static final byte[] WELCOME = {0x20, 3, 0, 0, 0};

  /** A CONNACK that has found the session, and a PUBLISH of QoS 1 that it had kept. */
  private static final byte[] WELCOME_BACK = {0x20, 3, 1, 0, 0, 0x32, 7, 0, 1, 't', 0, 1, 0, 'x'};

  @Test
  void oneThatIsClosedWhileItConnectsLeavesAndAcknowledgesNothing() throws IOException {
    try (ServerSocket broker = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      Link link = new Link(table(broker.getLocalPort()), "reader");
      var messages = link.messages(true);
      var connected = CompletableFuture.runAsync(link::connect);
      try (Socket first = broker.accept()) {
        assertThat(nextPacket(first)).isEqualTo(CONNECT);
        first.getOutputStream().write(WELCOME);
        connected.join();
      }

      try (Socket second = broker.accept()) {
        assertThat(nextPacket(second)).isEqualTo(CONNECT);
        link.close(true);
        second.getOutputStream().write(WELCOME_BACK);

        assertThat(nextPacket(second)).isEqualTo(DISCONNECT);
      }
      assertThatThrownBy(
              () -> {
                while (true) {
                  messages.receive();
                }
              })
          .isInstanceOf(CancellationException.class);
    }
  }

  /** The first byte of a packet, which must be short. */
  private static int nextPacket(Socket socket) throws IOException {
    InputStream input = socket.getInputStream();
    int kind = input.read();
    input.skipNBytes(input.read());
    return kind;
  }

  private static MqttTable table(int port) {
    return new MqttTable(
        Scans.table(
            new MqttConnector(Confinement.NONE, InstantSource.system()),
            "s STRING",
            "'url' = 'mqtt://127.0.0.1:%d', 'topic' = 't', 'format' = 'raw'".formatted(port)),
        Confinement.NONE);
  }
}
