package dev.strum.node.websocket;

import dev.strum.node.door.Quota;
import io.vertx.core.Handler;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.ServerWebSocket;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Sorts WebSockets: one that asks for the subprotocol {@code mqtt} is the broker's, and any other
 * is a {@link Socket}. Add all services before the port serves.
 */
public final class Sockets {
  static final int MAX_MESSAGE_BYTES = 8 << 20;

  /** For a client to read why its socket is closed. */
  private static final int LINGER_SECONDS = 2;

  private static final String MQTT = "mqtt";

  private final Quota receiving;
  private final Map<String, Service> services = new TreeMap<>();
  private @Nullable Handler<ServerWebSocket> mqtt;

  public Sockets(Quota receiving) {
    this.receiving = receiving;
  }

  /** Compression is off, since it would cost each idle socket hundreds of kilobytes. */
  public static HttpServerOptions configure(HttpServerOptions options) {
    return options
        .setWebSocketSubProtocols(List.of(MQTT))
        .setMaxWebSocketFrameSize(MAX_MESSAGE_BYTES)
        .setMaxWebSocketMessageSize(MAX_MESSAGE_BYTES)
        .setWebSocketClosingTimeout(LINGER_SECONDS)
        .setPerFrameWebSocketCompressionSupported(false)
        .setPerMessageWebSocketCompressionSupported(false);
  }

  public void serve(Service service) {
    service.operations().forEach(operation -> services.put(operation, service));
  }

  public void serveMqtt(Handler<ServerWebSocket> broker) {
    mqtt = broker;
  }

  /** Most MQTT clients ask for {@code /mqtt} unless they are told otherwise. */
  public void addTo(Router router) {
    router.get("/v1/ws").handler(this::upgrade);
    router.get("/mqtt").handler(this::upgrade);
  }

  private void upgrade(RoutingContext request) {
    if (!request.request().canUpgradeToWebSocket()) {
      request.response().setStatusCode(400);
      request.json(JsonObject.of("error", "this path takes only WebSockets"));
      return;
    }
    request
        .request()
        .toWebSocket()
        .onSuccess(
            wire -> {
              Meter.attach(request.request().connection(), wire, receiving);
              Socket socket = new Socket(request.vertx().getOrCreateContext(), wire, services);
              if (!MQTT.equals(wire.subProtocol())) {
                socket.start();
              } else if (mqtt == null) {
                socket.close("this node serves no MQTT");
              } else {
                mqtt.handle(wire);
              }
            });
  }
}
