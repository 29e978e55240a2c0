package dev.strum.node.limits;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientAgent;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientRequest;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpVersion;
import java.io.IOException;
import java.net.URLDecoder;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;

/** One connection for gRPC, which sends whatever bytes it is given. */
final class GrpcClient implements AutoCloseable {
  private final Vertx vertx = Vertx.vertx();
  private final HttpClientAgent http =
      vertx
          .httpClientBuilder()
          .with(
              new HttpClientOptions()
                  .setProtocolVersion(HttpVersion.HTTP_2)
                  .setHttp2ClearTextUpgrade(false))
          .withConnectHandler(connection -> connection.exceptionHandler(lost -> {}))
          .build();
  private final int port;

  GrpcClient(SmallNode node) {
    port = node.port;
    node.keep(this);
  }

  static Buffer frame(byte[] message) {
    return prefix(0, message.length).appendBytes(message);
  }

  static Buffer gzipFrame(byte[] message) throws IOException {
    byte[] packed = SmallNode.gzip(message);
    return prefix(1, packed.length).appendBytes(packed);
  }

  /** Makes a whole call, which must succeed. */
  void call(String method, Buffer frames) throws Exception {
    await(start(method, frames, true));
  }

  /** Waits for a call's first answer, and leaves it open. */
  void open(String method, Buffer frames) throws Exception {
    await(start(method, frames, false));
  }

  /** Completes at the call's end if it is whole, and otherwise at its first answer. */
  CompletableFuture<Void> start(String method, Buffer frames, boolean isWhole) {
    CompletableFuture<Void> outcome = new CompletableFuture<>();
    http.request(HttpMethod.POST, port, "127.0.0.1", "/strum.v1." + method)
        .compose(
            request -> send(request, frames, isWhole).onSuccess(it -> hear(it, isWhole, outcome)))
        .onFailure(outcome::completeExceptionally);
    return outcome;
  }

  static void await(CompletableFuture<?> outcome) throws Exception {
    try {
      outcome.get(SmallNode.DEADLINE.toSeconds(), TimeUnit.SECONDS);
    } catch (ExecutionException failure) {
      throw failure.getCause() instanceof Refused refused ? refused : failure;
    }
  }

  @Override
  public void close() {
    vertx.close().await();
  }

  private static Future<HttpClientResponse> send(
      HttpClientRequest request, Buffer frames, boolean isWhole) {
    request.setChunked(true).putHeader("content-type", "application/grpc");
    request.putHeader("grpc-encoding", "gzip").exceptionHandler(closed -> {});
    var unused = isWhole ? request.end(frames) : request.write(frames);
    return request.response();
  }

  private static void hear(
      HttpClientResponse response, boolean isWhole, CompletableFuture<Void> outcome) {
    response.exceptionHandler(outcome::completeExceptionally);
    response.handler(
        answer -> {
          if (!isWhole) {
            outcome.complete(null);
          }
        });
    response.endHandler(
        ended -> {
          String status = field(response, "grpc-status");
          if (status.equals("0")) {
            outcome.complete(null);
          } else {
            String message = URLDecoder.decode(field(response, "grpc-message"), UTF_8);
            outcome.completeExceptionally(new Refused("status " + status + ": " + message));
          }
        });
  }

  private static String field(HttpClientResponse response, String name) {
    return Objects.requireNonNullElseGet(response.getHeader(name), () -> response.getTrailer(name));
  }

  private static Buffer prefix(int compressed, int length) {
    return Buffer.buffer(length + 5).appendByte((byte) compressed).appendInt(length);
  }
}
