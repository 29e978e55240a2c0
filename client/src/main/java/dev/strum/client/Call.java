package dev.strum.client;

import dev.strum.columns.UserException;
import io.vertx.core.Context;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.Http2Settings;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.net.SocketAddress;
import io.vertx.grpc.client.GrpcClient;
import io.vertx.grpc.client.GrpcClientOptions;
import io.vertx.grpc.client.GrpcClientRequest;
import io.vertx.grpc.client.GrpcClientResponse;
import io.vertx.grpc.common.GrpcStatus;
import io.vertx.grpc.common.MethodCardinality;
import io.vertx.grpc.common.ServiceMethod;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.Optional;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * One gRPC call, for threads that may wait. It has a connection to itself, so that a slow reader
 * holds up no other call. The node is pinged whenever it is quiet, since TCP takes minutes to
 * notice a vanished machine and never notices a paused process.
 *
 * @param <Q> a request
 * @param <A> an answer
 */
final class Call<Q, A> implements AutoCloseable {
  /** The silence after which a node is taken for lost, unless {@link #tolerateSilence} says. */
  static final Duration USUAL_SILENCE = Duration.ofMillis(1500);

  private static final long PULSE_MILLIS = 250;
  private static final int MAX_UNREAD_ANSWERS = 4;
  private static final int WINDOW_BYTES = 1 << 20;

  /** Most batches then come in one frame, and need not be pieced together. */
  private static final int FRAME_BYTES = 128 << 10;

  private static final int MAX_ANSWER_BYTES = 256 << 20;

  private final Context network;
  private final String address;
  private final Optional<Token> token;
  private final boolean hasOneRequest;
  private final GrpcClient client;
  private volatile Duration silenceLimit = USUAL_SILENCE;

  // Only the network thread uses these.
  private final Queue<Q> unsent = new ArrayDeque<>();
  private @Nullable GrpcClientRequest<Q, A> request;
  private @Nullable GrpcClientResponse<Q, A> response;
  private int silentPulses;
  private boolean isAnswered;

  // This object's lock guards these.
  private final Queue<A> unread = new ArrayDeque<>();
  private boolean awaitsPong;
  private @Nullable Exception ending;

  private Call(Context network, String address, Optional<Token> token, boolean hasOneRequest) {
    this.network = network;
    this.address = address;
    this.token = token;
    this.hasOneRequest = hasOneRequest;
    HttpClientOptions http =
        new HttpClientOptions()
            .setProtocolVersion(HttpVersion.HTTP_2)
            .setHttp2ClearTextUpgrade(false)
            .setUseAlpn(true)
            .setVerifyHost(false)
            .setInitialSettings(
                new Http2Settings().setInitialWindowSize(WINDOW_BYTES).setMaxFrameSize(FRAME_BYTES))
            .setHttp2ConnectionWindowSize(WINDOW_BYTES);
    token.ifPresent(given -> given.trust().secure(http));
    client =
        GrpcClient.client(
            network.owner(), new GrpcClientOptions().setMaxMessageSize(MAX_ANSWER_BYTES), http);
  }

  /** Returns at once. Requests may be sent before the connection is made. */
  static <Q, A> Call<Q, A> start(
      Context network, String address, Optional<Token> token, ServiceMethod<A, Q> method) {
    Call<Q, A> call =
        new Call<>(
            network,
            address,
            token,
            method.cardinality() == MethodCardinality.UNARY
                || method.cardinality() == MethodCardinality.SERVER_STREAMING);
    call.onNetwork(() -> call.dial(method));
    return call;
  }

  /** Returns at once, so the caller must bound how many requests are unanswered. */
  void send(Q message) {
    onNetwork(
        () -> {
          unsent.add(message);
          flush();
        });
  }

  /** Waits for the next answer. Those that came before the call ended are given first. */
  synchronized A receive() throws NodeLost {
    while (unread.isEmpty()) {
      awaitNews();
    }
    onNetwork(() -> Objects.requireNonNull(response).fetch(1));
    return unread.remove();
  }

  /** Waits until the node has shown that it is there now. */
  synchronized void confirm() throws NodeLost {
    awaitsPong = true;
    onNetwork(this::ping);
    while (awaitsPong || ending != null) {
      awaitNews();
    }
  }

  void tolerateSilence(Duration limit) {
    silenceLimit = limit;
  }

  /** For a node that still answers, but only to say that it cannot go on. */
  NodeLost lost(String cause) {
    return new NodeLost(address, cause, false);
  }

  @Override
  public void close() {
    end(lost("the call was closed"));
  }

  private synchronized void onNetwork(Runnable step) {
    if (ending == null) {
      network.runOnContext(unused -> step.run());
    }
  }

  private void awaitNews() throws NodeLost {
    if (ending instanceof NodeLost lost) {
      throw lost;
    }
    if (ending instanceof RuntimeException refusal) {
      throw refusal;
    }
    Waits.interruptibly(this::wait);
  }

  private void dial(ServiceMethod<A, Q> method) {
    if (hasEnded()) {
      return;
    }
    URI target = URI.create("//" + address);
    client
        .request(SocketAddress.inetSocketAddress(target.getPort(), target.getHost()), method)
        .compose(
            opened -> {
              request = opened.exceptionHandler(this::broke);
              token.ifPresent(
                  given -> opened.headers().set(HttpHeaders.AUTHORIZATION, given.authorization()));
              // With no handler of its own, a connection logs its failure to standard error.
              opened.connection().exceptionHandler(this::broke);
              flush();
              ping();
              return opened.response();
            })
        .onSuccess(this::read)
        .onFailure(this::broke);
    schedulePulse();
  }

  private void flush() {
    while (request != null && !unsent.isEmpty() && !hasEnded()) {
      if (hasOneRequest) {
        request.end(unsent.remove());
      } else {
        request.write(unsent.remove());
      }
    }
  }

  private void read(GrpcClientResponse<Q, A> opened) {
    response = opened;
    isAnswered = true;
    opened.pause().handler(this::deliver).exceptionHandler(this::broke).fetch(MAX_UNREAD_ANSWERS);
    opened
        .end()
        .onComplete(
            result -> {
              if (opened.status() == null && result.failed()) {
                broke(result.cause());
              } else {
                end(endingOf(opened));
              }
            });
  }

  private synchronized void deliver(A answer) {
    silentPulses = 0;
    unread.add(answer);
    notifyAll();
  }

  private Exception endingOf(GrpcClientResponse<Q, A> ended) {
    String message = Objects.requireNonNullElse(ended.statusMessage(), "it hung up");
    return switch (Objects.requireNonNullElse(ended.status(), GrpcStatus.UNAVAILABLE)) {
      // A call that fails before its first answer has its trailers among its headers.
      case INVALID_ARGUMENT ->
          Wire.usersFault(
              (ended.headers().contains(Wire.CATEGORY_TRAILER) ? ended.headers() : ended.trailers())
                  .get(Wire.CATEGORY_TRAILER),
              message);
      case UNAUTHENTICATED -> new UserException(UserException.Category.UNAUTHENTICATED, message);
      case PERMISSION_DENIED -> new UserException(UserException.Category.FORBIDDEN, message);
      case RESOURCE_EXHAUSTED -> new UserException(UserException.Category.LIMIT_EXCEEDED, message);
      case ABORTED -> new StrumException(message);
      case INTERNAL -> new StrumException("the node at " + address + " failed: " + message);
      default -> lost(message);
    };
  }

  /** Silence is counted in pulses, not by the clock, so that a pause of this process is none. */
  private void schedulePulse() {
    network.owner().setTimer(PULSE_MILLIS, unused -> pulse());
  }

  private void pulse() {
    if (hasEnded()) {
      return;
    }
    if (silentPulses * PULSE_MILLIS >= silenceLimit.toMillis()) {
      end(new NodeLost(address, "timed out", true));
      return;
    }
    if (++silentPulses == 2) {
      ping();
    }
    schedulePulse();
  }

  private void ping() {
    if (request != null && !hasEnded()) {
      request.connection().ping(Buffer.buffer(new byte[Long.BYTES])).onSuccess(unused -> pong());
    }
  }

  private synchronized void pong() {
    silentPulses = 0;
    isAnswered = true;
    awaitsPong = false;
    notifyAll();
  }

  private void broke(Throwable failure) {
    end(lost(Breaks.describe(failure, token.isPresent(), isAnswered)));
  }

  synchronized boolean hasEnded() {
    return ending != null;
  }

  /** Takes a {@link NodeLost}, or an unchecked exception if trying again would be of no use. */
  synchronized void end(Exception cause) {
    if (ending == null) {
      ending = cause;
      notifyAll();
      network.runOnContext(unused -> client.close());
    }
  }
}
