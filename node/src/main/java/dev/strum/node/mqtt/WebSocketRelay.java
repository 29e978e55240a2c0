package dev.strum.node.mqtt;

import dev.strum.node.door.Strangers;
import dev.strum.ring.transport.Dialer;
import io.netty.channel.Channel;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.ServerWebSocket;
import io.vertx.core.net.NetClient;
import io.vertx.core.net.NetSocket;
import io.vertx.core.net.SocketAddress;
import java.util.function.BiConsumer;

/**
 * Carries MQTT over WebSockets. They arrive on the ring's network thread, so each is piped to the
 * node's own MQTT port, which gives it that thread, its limits and flow control both ways.
 */
public final class WebSocketRelay implements BiConsumer<ServerWebSocket, Channel> {
  private static final short UNSUPPORTED_DATA = 1003;

  private final NetClient client;
  private final SocketAddress door;

  public WebSocketRelay(Dialer dialer, MqttDoor door) {
    this.client = dialer.sockets();
    this.door = SocketAddress.inetSocketAddress(door.address());
  }

  @Override
  public void accept(ServerWebSocket outer, Channel connection) {
    outer.pause();
    client
        .connect(door)
        .onSuccess(inner -> join(outer, connection, inner))
        .onFailure(failure -> outer.close());
  }

  private static void join(ServerWebSocket outer, Channel connection, NetSocket inner) {
    outer.textMessageHandler(text -> outer.close(UNSUPPORTED_DATA, "MQTT takes binary frames"));
    outer.binaryMessageHandler(
        bytes -> {
          inner.write(bytes);
          if (inner.writeQueueFull()) {
            outer.pause();
            inner.drainHandler(room -> outer.resume());
          }
        });
    outer.endHandler(ended -> inner.close()).exceptionHandler(failure -> inner.close());
    inner.endHandler(ended -> outer.close()).exceptionHandler(failure -> outer.close());
    inner.handler(
        connack -> {
          if (isWelcome(connack)) {
            Strangers.accept(connection);
          }
          outer.write(connack);
          inner.pipeTo(outer).onFailure(failure -> inner.close());
        });
    outer.resume();
  }

  /** A CONNACK has its type, its length, a byte of flags and then its code. */
  private static boolean isWelcome(Buffer connack) {
    int endOfLength = 1;
    while (connack.getByte(endOfLength) < 0) {
      endOfLength++;
    }
    return connack.getByte(endOfLength + 2) == 0;
  }
}
