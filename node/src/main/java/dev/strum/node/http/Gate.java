package dev.strum.node.http;

import dev.strum.node.door.Capacity;
import dev.strum.node.door.Strangers;
import dev.strum.node.security.Bearers;
import dev.strum.ring.transport.Transport;
import io.netty.channel.Channel;
import io.netty.handler.codec.http.HttpResponseStatus;
import io.netty.handler.codec.http.TooLongHttpHeaderException;
import io.netty.handler.codec.http.TooLongHttpLineException;
import io.netty.handler.codec.http2.Http2ConnectionHandler;
import io.netty.handler.codec.http2.Http2Error;
import io.vertx.core.Handler;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.grpc.common.GrpcStatus;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;

/**
 * Bounds the connections and the open requests of a node's main port, on its network thread.
 *
 * <p>A connection that has no request, or only half of one's head, is not timed. It makes way when
 * a new one needs its place, so no number of them can keep a client or a peer out. Nor can the open
 * requests of {@link Strangers}, which make way too.
 */
public final class Gate {
  private static final int MAX_REQUEST_LINE_BYTES = 8 << 10;
  private static final int MAX_HEADER_BYTES = 8 << 10;

  /** Nothing says that an HTTP/2 stream was reset, so those are looked for now and then. */
  private static final long SWEEP_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** More than the console has files, which a browser fetches before it shows a token. */
  private static final int MAX_UNREAD_ANSWERS_OF_STRANGER = 32;

  private static final String FULL =
      "this node has reached its limit of %d open requests; close some, or use another node"
          .formatted(Capacity.REQUESTS);

  /** The connections with no request, the longest idle first. */
  private final Set<Channel> idle = new LinkedHashSet<>();

  /** The others. A WebSocket's request stays open for as long as its connection does. */
  private final Map<Channel, Set<HttpServerResponse>> busy = new LinkedHashMap<>();

  private final Set<HttpServerResponse> ofClients = new HashSet<>();
  private long sweptNanos = System.nanoTime();

  static HttpServerOptions configure(HttpServerOptions options) {
    return options
        .setMaxInitialLineLength(MAX_REQUEST_LINE_BYTES)
        .setMaxHeaderSize(MAX_HEADER_BYTES);
  }

  /** The Vert.x of the port must be built with it. */
  public io.vertx.core.transport.Transport transport() {
    return new WatchedTransport(this::onAccepted);
  }

  /** Hands on the server's requests that are within the limits, and refuses the rest. */
  HttpServer guard(HttpServer server, Handler<HttpServerRequest> next) {
    return server
        .invalidRequestHandler(Gate::refuseHead)
        .requestHandler(
            request -> {
              if (readsNothing(Bearers.channelOf(request))) {
                request.response().reset(Http2Error.REFUSED_STREAM.code());
              } else if (admits(request)) {
                next.handle(request);
              } else {
                refuse(request);
              }
            });
  }

  private void onAccepted(Channel channel) {
    idle.add(channel);
    channel.closeFuture().addListener(closed -> forget(channel));
    if (idle.size() + busy.size() > Capacity.CONNECTIONS) {
      if (idle.size() == 1) {
        sweep();
      }
      Channel oldest = idle.iterator().next();
      idle.remove(oldest);
      var unused = oldest.close();
    }
  }

  private boolean admits(HttpServerRequest request) {
    if (ofClients.size() == Capacity.REQUESTS || System.nanoTime() - sweptNanos > SWEEP_NANOS) {
      sweep();
    }
    boolean isOfClient = !Transport.isFromPeer(request);
    if (isOfClient && ofClients.size() == Capacity.REQUESTS && !dismissStranger()) {
      return false;
    }
    Channel channel = Bearers.channelOf(request);
    if (channel.isOpen()) {
      HttpServerResponse response = request.response();
      idle.remove(channel);
      busy.computeIfAbsent(channel, first -> new HashSet<>()).add(response);
      if (isOfClient) {
        ofClients.add(response);
      }
      response.bodyEndHandler(ended -> onAnswered(channel, response));
    }
    return true;
  }

  /** HTTP/2 lets a client ask on while it takes no answer, and the node would keep them all. */
  private boolean readsNothing(Channel channel) {
    if (!Strangers.include(channel)) {
      return false;
    }
    Http2ConnectionHandler streams = channel.pipeline().get(Http2ConnectionHandler.class);
    return streams != null
        && streams.connection().numActiveStreams() - busy.getOrDefault(channel, Set.of()).size()
            > MAX_UNREAD_ANSWERS_OF_STRANGER;
  }

  /** Closes the stranger whose request has been open longest, if there is one. */
  private boolean dismissStranger() {
    for (var open : busy.entrySet()) {
      Channel channel = open.getKey();
      if (Strangers.include(channel) && !Collections.disjoint(ofClients, open.getValue())) {
        forget(channel);
        var unused = channel.close();
        return true;
      }
    }
    return false;
  }

  private void onAnswered(Channel channel, HttpServerResponse response) {
    Set<HttpServerResponse> open = busy.get(channel);
    if (open == null || response.getStatusCode() == HttpResponseStatus.SWITCHING_PROTOCOLS.code()) {
      return;
    }
    ofClients.remove(response);
    open.remove(response);
    if (open.isEmpty()) {
      busy.remove(channel);
      idle.add(channel);
    }
  }

  private void forget(Channel channel) {
    idle.remove(channel);
    busy.getOrDefault(channel, Set.of()).forEach(ofClients::remove);
    busy.remove(channel);
  }

  private void sweep() {
    sweptNanos = System.nanoTime();
    List<Map.Entry<Channel, HttpServerResponse>> reset =
        busy.entrySet().stream()
            .flatMap(
                open ->
                    open.getValue().stream()
                        .filter(HttpServerResponse::closed)
                        .map(response -> Map.entry(open.getKey(), response)))
            .toList();
    reset.forEach(each -> onAnswered(each.getKey(), each.getValue()));
  }

  private static void refuse(HttpServerRequest request) {
    String type = request.getHeader(HttpHeaders.CONTENT_TYPE);
    if (type != null && type.startsWith("application/grpc")) {
      request
          .response()
          .putHeader(HttpHeaders.CONTENT_TYPE, "application/grpc")
          .putHeader("grpc-status", GrpcStatus.UNAVAILABLE.toString())
          .putHeader("grpc-message", FULL)
          .end();
    } else {
      Answers.error(request.response().putHeader(HttpHeaders.RETRY_AFTER, "1"), 503, FULL);
    }
  }

  private static void refuseHead(HttpServerRequest request) {
    HttpServerResponse response = request.response();
    response.putHeader(HttpHeaders.CONNECTION, HttpHeaders.CLOSE);
    Throwable cause = request.decoderResult().cause();
    if (cause instanceof TooLongHttpLineException) {
      Answers.error(response, 414, tooLong("the request's line is", MAX_REQUEST_LINE_BYTES));
    } else if (cause instanceof TooLongHttpHeaderException) {
      Answers.error(response, 431, tooLong("the request's headers are", MAX_HEADER_BYTES));
    } else {
      Answers.error(response, 400, "the request is not well-formed HTTP");
    }
    request.connection().close();
  }

  private static String tooLong(String subject, int limitBytes) {
    return "%s over the limit of %d KiB".formatted(subject, limitBytes >> 10);
  }
}
