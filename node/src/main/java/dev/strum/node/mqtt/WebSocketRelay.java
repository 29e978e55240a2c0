package dev.strum.node.mqtt;

import dev.strum.ring.transport.Dialer;
import io.vertx.core.Handler;
import io.vertx.core.http.ServerWebSocket;
import io.vertx.core.net.NetClient;
import io.vertx.core.net.NetSocket;
import io.vertx.core.net.SocketAddress;

/**
 * Carries MQTT over WebSockets. They arrive on the ring's network thread, so each is piped to the
 * node's own MQTT port, which gives it that thread, its limits and flow control both ways.
 */
public final class WebSocketRelay implements Handler<ServerWebSocket> {
  private static final short UNSUPPORTED_DATA = 1003;

  private final NetClient client;
  private final SocketAddress door;

  public WebSocketRelay(Dialer dialer, MqttDoor door) {
    this.client = dialer.sockets();
    this.door = SocketAddress.inetSocketAddress(door.address());
  }

  @Override
  public void handle(ServerWebSocket outer) {
    outer.pause();
    client.connect(door).onSuccess(inner -> join(outer, inner)).onFailure(failure -> outer.close());
  }

  private static void join(ServerWebSocket outer, NetSocket inner) {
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
    inner.pipeTo(outer).onFailure(failure -> inner.close());
    outer.resume();
  }
}
