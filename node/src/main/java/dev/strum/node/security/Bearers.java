package dev.strum.node.security;

import dev.strum.engine.rights.Rights;
import dev.strum.node.door.Strangers;
import io.netty.channel.Channel;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.impl.HttpServerConnection;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;

/**
 * The tokens of HTTP, gRPC and WebSockets. None comes by a cookie or by Basic authentication, which
 * a browser would send on behalf of any page.
 */
public final class Bearers {
  /** InfluxDB's clients use the second word. */
  private static final Pattern SCHEME = Pattern.compile("^(?i)(Bearer|Token) +");

  private Bearers() {}

  /** Completes on the request's thread. Its body waits until then. */
  public static Future<Rights> admit(Guard guard, HttpServerRequest request) {
    Channel connection = channelOf(request);
    CompletableFuture<Rights> rights =
        guard
            .admit(tokenOf(request), connection)
            .thenApply(
                granted -> {
                  Strangers.accept(connection);
                  return granted;
                });
    if (rights.isDone() && !rights.isCompletedExceptionally()) {
      return Future.succeededFuture(rights.join());
    }
    request.pause();
    return Future.fromCompletionStage(rights, Vertx.currentContext())
        .andThen(outcome -> request.resume());
  }

  /** A browser cannot give a WebSocket a header. */
  private static Optional<String> tokenOf(HttpServerRequest request) {
    return Optional.ofNullable(request.getHeader(HttpHeaders.AUTHORIZATION))
        .map(header -> SCHEME.matcher(header).replaceFirst(""))
        .or(
            () ->
                request.canUpgradeToWebSocket()
                    ? Optional.ofNullable(request.getParam("access_token"))
                    : Optional.empty());
  }

  public static Channel channelOf(HttpServerRequest request) {
    return ((HttpServerConnection) request.connection()).channelHandlerContext().channel();
  }
}
