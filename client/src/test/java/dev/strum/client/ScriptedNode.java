package dev.strum.client;

import com.google.protobuf.Message;
import dev.strum.proto.api.Column;
import dev.strum.proto.api.DescribeRequest;
import dev.strum.proto.api.IngestRequest;
import dev.strum.proto.api.IngestResponse;
import dev.strum.proto.api.MembersRequest;
import dev.strum.proto.api.MembersResponse;
import dev.strum.proto.api.SqlRequest;
import dev.strum.proto.api.SqlResponse;
import dev.strum.proto.api.StreamDescription;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.grpc.common.GrpcMessageDecoder;
import io.vertx.grpc.common.GrpcMessageEncoder;
import io.vertx.grpc.common.GrpcStatus;
import io.vertx.grpc.common.ServiceMethod;
import io.vertx.grpc.server.GrpcServer;
import io.vertx.grpc.server.GrpcServerOptions;
import io.vertx.grpc.server.GrpcServerResponse;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** A real gRPC server on 127.0.0.1, whose every answer to Ingest and Sql the test gives. */
final class ScriptedNode implements AutoCloseable {
  static final Column COLUMN = Column.newBuilder().setName("n").setKind("BIGINT").build();
  static final long STREAM_ID = 7;

  /** A request, and the call that it came by. */
  record Heard<Q, A>(Q request, GrpcServerResponse<Q, A> call, Context context) {
    Future<Void> answer(A response) {
      Promise<Void> written = Promise.promise();
      context.runOnContext(unused -> call.write(response).onComplete(written));
      return written.future();
    }

    void fail(GrpcStatus status, String message) {
      context.runOnContext(
          unused -> {
            call.trailers().add(Wire.CATEGORY_TRAILER, "BAD_FILE");
            call.status(status).statusMessage(message).end();
          });
    }
  }

  final BlockingQueue<Heard<IngestRequest, IngestResponse>> ingest = new LinkedBlockingQueue<>();
  final BlockingQueue<Heard<SqlRequest, SqlResponse>> sql = new LinkedBlockingQueue<>();
  final String address;

  private final Vertx vertx =
      Vertx.vertx(
          new VertxOptions()
              .setEventLoopPoolSize(1)
              .setBlockedThreadCheckInterval(TimeUnit.HOURS.toMillis(1)));
  private final GrpcServer server =
      GrpcServer.server(vertx, new GrpcServerOptions().setMaxMessageSize(Wire.MAX_REQUEST_BYTES));
  private final CompletableFuture<Void> unpaused = new CompletableFuture<>();
  private volatile List<ScriptedNode> members = List.of(this);

  ScriptedNode() {
    serve(Wire.MEMBERS, MembersRequest.getDefaultInstance(), this::listMembers);
    serve(Wire.DESCRIBE, DescribeRequest.getDefaultInstance(), ScriptedNode::describe);
    serve(Wire.INGEST, IngestRequest.getDefaultInstance(), ingest::add);
    serve(Wire.SQL, SqlRequest.getDefaultInstance(), sql::add);
    address =
        "127.0.0.1:"
            + vertx
                .createHttpServer()
                .requestHandler(server)
                .listen(0, "127.0.0.1")
                .await()
                .actualPort();
  }

  void knows(ScriptedNode other) {
    members = List.of(this, other);
  }

  static <T> T next(BlockingQueue<T> requests) throws InterruptedException {
    return Objects.requireNonNull(requests.poll(30, TimeUnit.SECONDS), "no request came");
  }

  /** Leaves the sockets open, and reads nothing from them. */
  void pause() {
    CompletableFuture<Void> paused = new CompletableFuture<>();
    vertx.runOnContext(
        unused -> {
          paused.complete(null);
          unpaused.join();
        });
    paused.join();
  }

  @Override
  public void close() {
    if (unpaused.complete(null)) {
      vertx.close().await();
    }
  }

  private <Q extends Message, A extends Message> void serve(
      ServiceMethod<A, Q> method, Q example, Consumer<Heard<Q, A>> handler) {
    server.callHandler(
        ServiceMethod.<Q, A>server(
            method.serviceName(),
            method.methodName(),
            method.cardinality(),
            GrpcMessageEncoder.encoder(),
            GrpcMessageDecoder.decoder(example)),
        call ->
            call.handler(
                request ->
                    handler.accept(
                        new Heard<>(request, call.response(), vertx.getOrCreateContext()))));
  }

  private void listMembers(Heard<MembersRequest, MembersResponse> heard) {
    MembersResponse.Builder response = MembersResponse.newBuilder();
    members.forEach(member -> response.addMembersBuilder().setAddress(member.address));
    heard.call().end(response.build());
  }

  private static void describe(Heard<DescribeRequest, StreamDescription> heard) {
    if (heard.request().getStream().equals("readings")) {
      var stream = StreamDescription.newBuilder().setName("readings").setId(STREAM_ID);
      heard.call().end(stream.addColumns(COLUMN).build());
    } else {
      heard.fail(GrpcStatus.INVALID_ARGUMENT, "no stream " + heard.request().getStream());
    }
  }
}
