package dev.strum.node.grpc;

import com.google.protobuf.Message;
import dev.strum.engine.rights.Grant;
import dev.strum.engine.rights.Rights;
import dev.strum.node.backup.Backups;
import dev.strum.node.door.Descriptions;
import dev.strum.node.door.Intake;
import dev.strum.node.door.Quota;
import dev.strum.node.door.Sessions;
import dev.strum.node.security.Bearers;
import dev.strum.node.security.Guard;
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
import io.vertx.core.AsyncResult;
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
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Answers the calls of clients. */
public final class StrumService implements Handler<HttpServerRequest> {
  private static final String PACKAGE = "strum.v1";

  /**
   * Any token may call these, which ask for the grants that they need. The rest are for
   * administrators.
   */
  private static final Set<String> FOR_ANY_TOKEN =
      Set.of("Members", "Describe", "Ingest", "Sql", "Topics", "ServerReflection");

  private record Carrier(HttpServerRequest request, AsyncResult<Rights> admission) {}

  /** Vert.x starts a call within its handler, but does not say which request carries it. */
  private static final ThreadLocal<Carrier> CARRIER = new ThreadLocal<>();

  private final Guard guard;
  private final Vertx vertx;
  private final Quota receiving;
  private final GrpcServer server;

  /** Takes a source of the ring's members, which has this node first. */
  public StrumService(
      Vertx vertx,
      Guard guard,
      Supplier<CompletableFuture<List<Peer>>> members,
      Intake intake,
      Sessions sessions) {
    this.vertx = vertx;
    this.guard = guard;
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
        (request, rights) -> members.get().thenApply(StrumService::describe));
    methods.unary(
        "Describe",
        DescribeRequest.getDefaultInstance(),
        (request, rights) ->
            intake
                .require(request.getStream(), rights)
                .thenApplyAsync(Descriptions::of, intake.parsers()));
    methods.bind(
        "Ingest",
        MethodCardinality.BIDI_STREAMING,
        IngestRequest.getDefaultInstance(),
        (Call<IngestRequest, IngestResponse> call) ->
            Pipeline.serve(call, intake, new Sender(intake, call.rights)));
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

  /** Call it before the port serves, with threads that may block. */
  public void serveBackups(Backups backups, Executor threads) {
    new BackupCalls(backups, threads).addTo(new Methods(PACKAGE, "Backups"));
  }

  @Override
  public void handle(HttpServerRequest request) {
    Bearers.admit(guard, request).onComplete(admission -> start(new Carrier(request, admission)));
  }

  private void start(Carrier carrier) {
    CARRIER.set(carrier);
    try {
      server.handle(carrier.request);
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
        String name, Q example, BiFunction<Q, Rights, CompletableFuture<A>> answer) {
      bind(
          name,
          MethodCardinality.UNARY,
          example,
          (Call<Q, A> call) -> call.answerOnce(request -> answer.apply(request, call.rights)));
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
            Carrier carrier = CARRIER.get();
            Rights rights = carrier.admission.otherwise(Rights.NONE).result();
            Call<Q, A> call =
                new Call<>(
                    vertx.getOrCreateContext(),
                    carrier.request,
                    requests,
                    example,
                    rights,
                    receiving);
            if (carrier.admission.failed()) {
              call.fail(carrier.admission.cause());
            }
            call.attempt(
                () -> {
                  if (!FOR_ANY_TOKEN.contains(name) && !FOR_ANY_TOKEN.contains(service.name())) {
                    rights.require(Grant.ALL);
                  }
                  serve.accept(call);
                });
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
