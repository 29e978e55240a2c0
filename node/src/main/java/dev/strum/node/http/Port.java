package dev.strum.node.http;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableSet;
import com.google.common.net.InetAddresses;
import dev.strum.columns.UserException;
import dev.strum.node.grpc.StrumService;
import dev.strum.node.security.Exposure;
import dev.strum.node.security.Tls;
import dev.strum.node.websocket.Sockets;
import dev.strum.ring.Async;
import dev.strum.ring.transport.Transport;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.http.Http2Settings;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.HostAndPort;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionException;

/** Sorts requests among peers, clients' gRPC and HTTP. Until each opens, it gets 503. */
public final class Port {
  /** The most that a client may send over HTTP/2 beyond what has been read. */
  static final int WINDOW_BYTES = 1 << 20;

  /**
   * Each HTTP/2 frame has a fixed cost, which dominates at the default of 16 KB. Far larger ones
   * would cost more again, as Vert.x copies the rest of a frame after each message in it.
   */
  private static final int FRAME_BYTES = 128 << 10;

  private final HttpServer server;
  private final Exposure exposure;
  private final boolean isSecured;
  private final Set<String> ownNames;
  private volatile Handler<HttpServerRequest> peers = Port::refuseWhileStarting;
  private volatile Handler<HttpServerRequest> clients = Port::refuseWhileStarting;
  private volatile Handler<HttpServerRequest> http = Port::refuseWhileStarting;

  private Port(Vertx vertx, Exposure exposure, Optional<Tls> tls) {
    this.exposure = exposure;
    isSecured = tls.isPresent();
    ownNames =
        ImmutableSet.of(
            InetAddresses.toUriString(exposure.bind()), "127.0.0.1", "localhost", "[::1]");
    HttpServerOptions options =
        Gate.configure(
            Sockets.configure(
                new HttpServerOptions()
                    .setInitialSettings(
                        new Http2Settings()
                            .setInitialWindowSize(WINDOW_BYTES)
                            .setMaxFrameSize(FRAME_BYTES))
                    .setHttp2ConnectionWindowSize(WINDOW_BYTES)
                    .setTcpKeepAlive(true)));
    tls.ifPresent(keys -> keys.secure(options));
    server = vertx.createHttpServer(options);
  }

  /** Takes a port, or any free one for 0. */
  public static Port open(
      Vertx vertx, Gate gate, Exposure exposure, int number, Optional<Tls> tls) {
    Port port = new Port(vertx, exposure, tls);
    String host = InetAddresses.toAddrString(exposure.bind());
    try {
      gate.guard(port.server, port::sort)
          // A subscriber that vanishes while it is being written to is not worth a line in the log.
          .connectionHandler(connection -> connection.exceptionHandler(lost -> {}))
          .listen(number, host)
          .toCompletionStage()
          .toCompletableFuture()
          .join();
      return port;
    } catch (CompletionException failure) {
      throw new UserException(
          UserException.Category.BAD_OPTION,
          "cannot listen on %s:%d: %s; choose another with --port or --bind"
              .formatted(host, number, Async.cause(failure).getMessage()));
    }
  }

  public String address() {
    return exposure.address(server.actualPort());
  }

  public void servePeers(Handler<HttpServerRequest> handler) {
    peers = handler;
  }

  public void serveClients(StrumService service) {
    clients = service;
  }

  public void serveHttp(Handler<HttpServerRequest> handler) {
    http = handler;
  }

  private void sort(HttpServerRequest request) {
    String type = request.getHeader(HttpHeaders.CONTENT_TYPE);
    Optional<String> refusal = isSecured ? checkPeer(request) : checkPage(request);
    if (refusal.isPresent()) {
      Answers.error(request.response(), 403, refusal.get());
    } else if (Transport.isFromPeer(request)) {
      peers.handle(request);
    } else if (type != null && type.startsWith("application/grpc")) {
      clients.handle(request);
    } else {
      http.handle(request);
    }
  }

  private static Optional<String> checkPeer(HttpServerRequest request) {
    return Transport.isFromPeer(request) && !Tls.isFromMember(request.connection())
        ? Optional.of("only a node that holds the ring's secret may ask this")
        : Optional.empty();
  }

  /**
   * Any web page can have a browser call a port that needs no token: directly, which shows in
   * Origin, or by pointing its own name at 127.0.0.1, which shows in Host.
   */
  private Optional<String> checkPage(HttpServerRequest request) {
    HostAndPort host = request.authority();
    String origin = request.getHeader(HttpHeaders.ORIGIN);
    if (host == null || !ownNames.contains(Ascii.toLowerCase(host.host()))) {
      return Optional.of("the Host header must name 127.0.0.1 or localhost");
    }
    return origin != null && !Ascii.equalsIgnoreCase(origin, "http://" + host)
        ? Optional.of("pages from other sites may not call this node")
        : Optional.empty();
  }

  private static void refuseWhileStarting(HttpServerRequest request) {
    Answers.error(request.response(), 503, "the node is starting");
  }
}
