package dev.strum.node.grpc;

import com.google.protobuf.Message;
import dev.strum.node.door.Descriptions;
import dev.strum.node.door.Intake;
import dev.strum.node.door.Quota;
import dev.strum.node.door.Sessions;
import dev.strum.node.topic.Switchboard;
import dev.strum.proto.api.DescribeRequest;
import dev.strum.proto.api.IngestRequest;
import dev.strum.proto.api.IngestResponse;
import dev.strum.proto.api.MembersRequest;
import dev.strum.proto.api.MembersResponse;
import dev.strum.proto.api.SqlRequest;
import dev.strum.proto.api.SqlResponse;
import dev.strum.ring.Peer;
import io.grpc.reflection.v1.ServerReflectionRequest;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.grpc.common.GrpcMessageDecoder;
import io.vertx.grpc.common.GrpcMessageEncoder;
import io.vertx.grpc.common.MethodCardinality;
import io.vertx.grpc.common.ServiceMethod;
import io.vertx.grpc.common.ServiceName;
import io.vertx.grpc.server.GrpcProtocol;
import io.vertx.grpc.server.GrpcServer;
import io.vertx.grpc.server.GrpcServerOptions;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** Answers the calls of clients. */
public final class StrumService implements Handler<HttpServerRequest> {
  private static final String PACKAGE = "strum.v1";

  /** Vert.x starts a call within {@link #handle}, but does not say which request carries it. */
  private static final ThreadLocal<HttpServerRequest> CARRIER = new ThreadLocal<>();

  private final Vertx vertx;
  private final Quota receiving;
  private final GrpcServer server;

  /** Takes a source of the ring's members, which has this node first. */
  public StrumService(
      Vertx vertx,
      Supplier<CompletableFuture<List<Peer>>> members,
      Intake intake,
      Sessions sessions) {
    this.vertx = vertx;
    receiving = intake.receiving();
    server =
        GrpcServer.server(
            vertx,
            new GrpcServerOptions()
                .removeEnabledProtocol(GrpcProtocol.WEB)
                .removeEnabledProtocol(GrpcProtocol.WEB_TEXT)
                .removeEnabledProtocol(GrpcProtocol.TRANSCODING));
    Methods methods = new Methods(PACKAGE, "Strum");
    methods.unary(
        "Members",
        MembersRequest.getDefaultInstance(),
        request -> members.get().thenApply(StrumService::describe));
    methods.unary(
        "Describe",
        DescribeRequest.getDefaultInstance(),
        request ->
            intake.require(request.getStream()).thenApplyAsync(Descriptions::of, intake.parsers()));
    methods.bind(
        "Ingest",
        MethodCardinality.BIDI_STREAMING,
        IngestRequest.getDefaultInstance(),
        (Call<IngestRequest, IngestResponse> call) ->
            Pipeline.serve(call, intake, new Sender(intake)));
    methods.bind(
        "Sql",
        MethodCardinality.BIDI_STREAMING,
        SqlRequest.getDefaultInstance(),
        (Call<SqlRequest, SqlResponse> call) -> SqlCall.serve(call, sessions));
    for (String version : Reflection.PACKAGES) {
      new Methods(version, "ServerReflection")
          .bind(
              "ServerReflectionInfo",
              MethodCardinality.BIDI_STREAMING,
              ServerReflectionRequest.getDefaultInstance(),
              Reflection::serve);
    }
  }

  /** Call it before the port serves. */
  public void serveTopics(Switchboard board, Intake intake) {
    new TopicCalls(board, intake).addTo(new Methods(PACKAGE, "Topics"));
  }

  @Override
  public void handle(HttpServerRequest request) {
    CARRIER.set(request);
    try {
      server.handle(request);
    } finally {
      CARRIER.remove();
    }
  }

  /** Adds the methods of one service. */
  final class Methods {
    private final ServiceName service;

    private Methods(String packageName, String service) {
      this.service = ServiceName.create(packageName, service);
    }

    <Q extends Message, A extends Message> void unary(
        String name, Q example, Function<Q, CompletableFuture<A>> answer) {
      bind(name, MethodCardinality.UNARY, example, (Call<Q, A> call) -> call.answerOnce(answer));
    }

    <Q extends Message, A extends Message> void bind(
        String name, MethodCardinality cardinality, Q example, Consumer<Call<Q, A>> serve) {
      ServiceMethod<Q, A> method =
          ServiceMethod.server(
              service,
              name,
              cardinality,
              GrpcMessageEncoder.encoder(),
              GrpcMessageDecoder.decoder(example));
      server.callHandler(
          method,
          requests -> {
            Call<Q, A> call =
                new Call<>(vertx.getOrCreateContext(), CARRIER.get(), requests, example, receiving);
            call.attempt(() -> serve.accept(call));
          });
    }
  }

  private static MembersResponse describe(List<Peer> members) {
    MembersResponse.Builder response = MembersResponse.newBuilder();
    members.forEach(
        peer -> response.addMembersBuilder().setName(peer.name()).setAddress(peer.address()));
    return response.build();
  }
}
