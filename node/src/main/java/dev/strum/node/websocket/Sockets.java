package dev.strum.node.websocket;

import static com.google.common.net.HttpHeaders.SEC_WEBSOCKET_PROTOCOL;

import com.google.common.base.Splitter;
import dev.strum.columns.UserException;
import dev.strum.engine.rights.Rights;
import dev.strum.node.door.Quota;
import dev.strum.node.security.Bearers;
import io.netty.channel.Channel;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.ServerWebSocket;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Sorts WebSockets: one that asks for the subprotocol {@code mqtt} is the broker's, and any other
 * is a {@link Socket}. Add all services before the port serves.
 */
public final class Sockets {
  static final int MAX_MESSAGE_BYTES = 8 << 20;

  /** For a client to read why its socket is closed. */
  private static final int LINGER_SECONDS = 2;

  /** Most MQTT clients ask for {@code /mqtt} unless they are told otherwise. */
  public static final List<String> PATHS = List.of("/v1/ws", "/mqtt");

  private static final String MQTT = "mqtt";

  private final Quota receiving;
  private final Map<String, Service> services = new TreeMap<>();
  private @Nullable BiConsumer<ServerWebSocket, Channel> mqtt;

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

  /** The broker is given each socket with its connection. */
  public void serveMqtt(BiConsumer<ServerWebSocket, Channel> broker) {
    mqtt = broker;
  }

  /** Asks for the client's rights unless the socket is the broker's, which asks for itself. */
  public Future<Void> upgrade(HttpServerRequest request, Supplier<Future<Rights>> admission) {
    if (!request.canUpgradeToWebSocket()) {
      return Future.failedFuture(
          new UserException(UserException.Category.BAD_OPTION, "this path takes only WebSockets"));
    }
    String protocols = Objects.requireNonNullElse(request.getHeader(SEC_WEBSOCKET_PROTOCOL), "");
    boolean isMqtt = Splitter.on(',').trimResults().splitToList(protocols).contains(MQTT);
    return (isMqtt ? Future.succeededFuture(Rights.NONE) : admission.get())
        .onSuccess(rights -> request.toWebSocket().onSuccess(wire -> start(request, wire, rights)))
        .mapEmpty();
  }

  private void start(HttpServerRequest request, ServerWebSocket wire, Rights rights) {
    Meter.attach(request.connection(), wire, receiving);
    Socket socket = new Socket(Vertx.currentContext(), wire, rights, services);
    if (!MQTT.equals(wire.subProtocol())) {
      socket.start();
    } else if (mqtt == null) {
      socket.close("this node serves no MQTT");
    } else {
      mqtt.accept(wire, Bearers.channelOf(request));
    }
  }
}
