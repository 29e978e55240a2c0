package dev.strum.node.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.Message;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.net.SocketAddress;
import io.vertx.grpc.client.GrpcClient;
import io.vertx.grpc.client.GrpcClientRequest;
import io.vertx.grpc.client.GrpcClientResponse;
import io.vertx.grpc.common.GrpcMessageDecoder;
import io.vertx.grpc.common.GrpcMessageEncoder;
import io.vertx.grpc.common.GrpcStatus;
import io.vertx.grpc.common.ServiceMethod;
import io.vertx.grpc.common.ServiceName;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** One call of api.proto, as a client with no library of Strum's makes it. */
final class GrpcCall<A extends Message> implements AutoCloseable {
  private final Context context;
  private final Future<GrpcClientRequest<Message, A>> request;
  private final BlockingQueue<A> answers = new LinkedBlockingQueue<>();
  private final CompletableFuture<Void> answered = new CompletableFuture<>();
  private final CompletableFuture<String> status = new CompletableFuture<>();

  GrpcCall(Vertx vertx, GrpcClient client, NodeProcess node, String name, A example) {
    this(vertx, client, node, ServiceName.create("strum.v1", "Strum"), name, example);
  }

  GrpcCall(
      Vertx vertx,
      GrpcClient client,
      NodeProcess node,
      ServiceName service,
      String name,
      A example) {
    context = vertx.getOrCreateContext();
    ServiceMethod<A, Message> method =
        ServiceMethod.client(
            service, name, GrpcMessageEncoder.encoder(), GrpcMessageDecoder.decoder(example));
    request = client.request(SocketAddress.inetSocketAddress(node.port(), "127.0.0.1"), method);
    request.await();
    context.runOnContext(unused -> request.result().response().onComplete(this::hear, this::end));
  }

  void send(Message.Builder message) {
    context.runOnContext(unused -> request.result().write(message.build()));
  }

  A next() throws InterruptedException {
    A answer = answers.poll(TestRing.DEADLINE.toSeconds(), TimeUnit.SECONDS);
    assertThat(answer).as(status.getNow("no status")).isNotNull();
    return answer;
  }

  /** Waits for a first answer, and is false if the call ends without one. */
  boolean isAnswered() {
    CompletableFuture.anyOf(answered, status)
        .orTimeout(TestRing.DEADLINE.toSeconds(), TimeUnit.SECONDS)
        .join();
    return answered.isDone();
  }

  /** Sends no more, and gives the status and its message. */
  String finish() {
    context.runOnContext(unused -> request.result().end());
    return status.orTimeout(TestRing.DEADLINE.toSeconds(), TimeUnit.SECONDS).join();
  }

  @Override
  public void close() {
    context.runOnContext(unused -> request.result().cancel());
  }

  private void hear(GrpcClientResponse<Message, A> response) {
    response.handler(
        answer -> {
          answers.add(answer);
          answered.complete(null);
        });
    response
        .end()
        .onComplete(
            ended -> status.complete(nameOf(response.status()) + " " + response.statusMessage()));
  }

  private static String nameOf(GrpcStatus status) {
    return status == null ? "no status" : status.name();
  }

  private void end(Throwable failure) {
    status.complete(failure.toString());
  }
}
