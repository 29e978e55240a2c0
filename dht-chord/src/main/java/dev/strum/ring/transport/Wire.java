package dev.strum.ring.transport;

import com.google.common.net.HostAndPort;
import com.google.protobuf.Message;
import dev.strum.proto.Introduction;
import dev.strum.proto.IntroductionRequest;
import dev.strum.proto.LinkFrame;
import dev.strum.ring.Calls;
import io.vertx.core.Future;
import io.vertx.core.net.SocketAddress;
import io.vertx.grpc.client.GrpcClient;
import io.vertx.grpc.client.GrpcClientRequest;
import io.vertx.grpc.common.GrpcMessageDecoder;
import io.vertx.grpc.common.GrpcMessageEncoder;
import io.vertx.grpc.common.MethodCardinality;
import io.vertx.grpc.common.ServiceMethod;
import io.vertx.grpc.common.ServiceName;
import java.time.Duration;

/** The service of transport.proto in Vert.x's terms, and how to dial it. */
final class Wire {
  /** The largest request or answer, with room for its envelope. */
  static final int MAX_FRAME_BYTES = Calls.MAX_BYTES + (64 << 10);

  /** A peer that says nothing for this long, when it should, has its connection dropped. */
  static final Duration PATIENCE = Duration.ofSeconds(5);

  static final Method<IntroductionRequest, Introduction> INTRODUCE =
      new Method<>(
          "Introduce",
          MethodCardinality.UNARY,
          IntroductionRequest.getDefaultInstance(),
          Introduction.getDefaultInstance());
  static final Method<LinkFrame, LinkFrame> LINK =
      new Method<>(
          "Link",
          MethodCardinality.BIDI_STREAMING,
          LinkFrame.getDefaultInstance(),
          LinkFrame.getDefaultInstance());

  private static final ServiceName SERVICE = ServiceName.create("strum", "Transport");

  static final String PATH = "/" + SERVICE.fullyQualifiedName() + "/";

  record Method<Q extends Message, A extends Message>(
      String name, MethodCardinality cardinality, Q request, A answer) {
    ServiceMethod<A, Q> client() {
      return ServiceMethod.client(
          SERVICE,
          name,
          cardinality,
          GrpcMessageEncoder.encoder(),
          GrpcMessageDecoder.decoder(answer));
    }

    ServiceMethod<Q, A> server() {
      return ServiceMethod.server(
          SERVICE,
          name,
          cardinality,
          GrpcMessageEncoder.encoder(),
          GrpcMessageDecoder.decoder(request));
    }
  }

  private Wire() {}

  static <Q extends Message, A extends Message> Future<GrpcClientRequest<Q, A>> open(
      GrpcClient client, String address, Method<Q, A> method) {
    return parse(address).compose(server -> client.request(server, method.client()));
  }

  /** An IPv6 address keeps its brackets, without which Vert.x can make no request to it. */
  static Future<SocketAddress> parse(String address) {
    return Future.succeededFuture(address)
        .map(HostAndPort::fromString)
        .map(
            parsed ->
                SocketAddress.inetSocketAddress(
                    parsed.getPort(), HostAndPort.fromHost(parsed.getHost()).toString()));
  }
}
