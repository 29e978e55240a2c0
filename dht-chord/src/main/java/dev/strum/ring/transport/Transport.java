package dev.strum.ring.transport;

import static com.google.common.base.Preconditions.checkState;

import com.google.protobuf.ByteString;
import dev.strum.proto.Introduction;
import dev.strum.proto.LinkFrame;
import dev.strum.proto.Parcel;
import dev.strum.ring.Beat;
import dev.strum.ring.Calls;
import dev.strum.ring.Host;
import dev.strum.ring.NodeId;
import dev.strum.ring.Peer;
import io.netty.channel.EventLoop;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.internal.ContextInternal;
import io.vertx.grpc.server.GrpcProtocol;
import io.vertx.grpc.server.GrpcServer;
import io.vertx.grpc.server.GrpcServerOptions;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Joins a node to the others of its ring: parcels go by gRPC, and calls by {@link SocketLine}s to
 * the same port. Connections are made when first needed and closed when long unused, and each
 * proves that it has reached the right node of the right ring. That guards against mistakes, and is
 * no authentication: that is for the {@link Dialer} and the port.
 */
public final class Transport implements Calls, AutoCloseable {
  private static final Duration IDLE_LIMIT = Duration.ofMinutes(2);

  private final Dialer dialer;
  private final Vertx vertx;
  private final Peer self;
  private final Introduction introduction;
  private final LoopHost host;
  private final Map<String, Handler> handlers = new ConcurrentHashMap<>();
  private final Inbox inbox = new Inbox();
  private final Duration idleLimit;

  /** The network thread, which alone uses the fields below. */
  private final Context context;

  private final Map<NodeId, Route> routes = new HashMap<>();
  private boolean closed;

  /**
   * Starts the host on the network thread, so that a message wakes no second one.
   *
   * @param onFault is told if work on that thread throws, after which no more runs there
   */
  public Transport(Dialer dialer, long ringId, Peer self, Consumer<Throwable> onFault) {
    this(dialer, ringId, self, onFault, Wire.PATIENCE, IDLE_LIMIT);
  }

  Transport(
      Dialer dialer,
      long ringId,
      Peer self,
      Consumer<Throwable> onFault,
      Duration patience,
      Duration idleLimit) {
    this.dialer = dialer;
    this.vertx = dialer.vertx();
    this.self = self;
    this.idleLimit = idleLimit;
    this.introduction = Introduction.newBuilder().setRingId(ringId).setNode(self.toInfo()).build();
    this.context = vertx.getOrCreateContext();
    this.host = new LoopHost(self, threadOf(context), this::send, onFault);
    context.runOnContext(unused -> sweepEvery(patience));
  }

  /** Whether a request to a node's port is for its {@link #service}. */
  public static boolean isFromPeer(HttpServerRequest request) {
    return request.uri().startsWith(Wire.PATH);
  }

  /** Makes the handler for other nodes' requests. Its server must run on the same Vert.x. */
  public io.vertx.core.Handler<HttpServerRequest> service() {
    GrpcServerOptions options =
        new GrpcServerOptions()
            .setMaxMessageSize(Wire.MAX_FRAME_BYTES)
            .removeEnabledProtocol(GrpcProtocol.WEB)
            .removeEnabledProtocol(GrpcProtocol.WEB_TEXT)
            .removeEnabledProtocol(GrpcProtocol.TRANSCODING);
    GrpcServer grpc =
        GrpcServer.server(vertx, options)
            .callHandler(
                Wire.INTRODUCE.server(),
                call -> call.last().onSuccess(unused -> call.response().end(introduction)))
            .callHandler(Wire.LINK.server(), call -> visit(new GrpcLine(call, call.response())));
    return request -> {
      if (SocketLine.isAskedFor(request)) {
        SocketLine.accept(request).onSuccess(this::visit);
      } else {
        grpc.handle(request);
      }
    };
  }

  public Host host() {
    return host;
  }

  @Override
  public CompletableFuture<ByteString> call(
      Peer recipient, String method, ByteString request, Duration timeout) {
    if (request.size() > MAX_BYTES) {
      return CompletableFuture.failedFuture(tooLarge("request", request));
    }
    CompletableFuture<ByteString> answer = new CompletableFuture<>();
    context.runOnContext(
        unused -> {
          if (closed) {
            answer.completeExceptionally(new IOException("this node has stopped"));
          } else if (recipient.id().equals(self.id())) {
            Future.fromCompletionStage(inbox.answer(self, method, request), context)
                .timeout(timeout.toNanos(), TimeUnit.NANOSECONDS)
                .onComplete(answer::complete, answer::completeExceptionally);
          } else {
            route(recipient).call(method, request, timeout, answer);
          }
        });
    return answer;
  }

  @Override
  public void serve(String method, Handler handler) {
    checkState(handlers.putIfAbsent(method, handler) == null, "%s has a handler", method);
  }

  /** Stops the host and hangs up. Open calls fail. */
  @Override
  public void close() {
    host.stop();
    context.runOnContext(
        unused -> {
          closed = true;
          routes.values().forEach(route -> route.close("this node has stopped"));
          routes.clear();
        });
  }

  private void visit(Line line) {
    new Visit(introduction, inbox, threadOf(vertx.getOrCreateContext()), line).start();
  }

  private static EventLoop threadOf(Context context) {
    return ((ContextInternal) context).nettyEventLoop();
  }

  private void send(Peer recipient, Parcel parcel) {
    context.runOnContext(
        unused -> {
          if (!closed) {
            route(recipient).send(parcel);
          }
        });
  }

  private Route route(Peer peer) {
    Route route =
        routes.computeIfAbsent(
            peer.id(), id -> new Route(dialer, threadOf(context), peer, greeting(id)));
    route.follow(peer);
    return route;
  }

  private LinkFrame greeting(NodeId recipient) {
    var greeting =
        LinkFrame.Greeting.newBuilder()
            .setRingId(introduction.getRingId())
            .setRecipientId(recipient.bits())
            .setSender(introduction.getNode());
    return LinkFrame.newBuilder().setGreeting(greeting).build();
  }

  /** Waits anew after each sweep, so that a pause of this process is never held against peers. */
  private void sweepEvery(Duration period) {
    if (closed) {
      return;
    }
    for (var all = routes.values().iterator(); all.hasNext(); ) {
      Route route = all.next();
      if (route.isIdleFor(idleLimit)) {
        route.close("the connection was idle");
        all.remove();
      } else {
        route.checkPulses();
      }
    }
    Duration beat = period.dividedBy(5);
    Duration wait = period.minus(beat).plus(Beat.untilNext(beat, host.systemMicros()));
    vertx.setTimer(wait.toMillis(), unused -> sweepEvery(period));
  }

  private static IOException tooLarge(String what, ByteString bytes) {
    return new IOException(
        "the %s has %d bytes, and the limit is %d".formatted(what, bytes.size(), MAX_BYTES));
  }

  private final class Inbox implements Visit.Receiver {
    @Override
    public void greeted(Peer sender) {
      context.runOnContext(unused -> route(sender).resume());
    }

    @Override
    public void receive(Peer sender, Parcel parcel) {
      host.deliver(sender, parcel);
    }

    @Override
    public CompletableFuture<ByteString> answer(Peer caller, String method, ByteString request) {
      Handler handler = handlers.get(method);
      if (handler == null) {
        return CompletableFuture.failedFuture(new IOException("nothing serves " + method));
      }
      return CompletableFuture.completedFuture(request)
          .thenCompose(body -> handler.answer(caller, body))
          .thenCompose(
              body ->
                  body.size() <= MAX_BYTES
                      ? CompletableFuture.completedFuture(body)
                      : CompletableFuture.failedFuture(tooLarge("answer", body)));
    }
  }
}
