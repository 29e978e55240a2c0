package dev.strum.ring.transport;

import com.google.common.net.HostAndPort;
import com.google.protobuf.Message;
import dev.strum.proto.Introduction;
import dev.strum.proto.IntroductionRequest;
import dev.strum.proto.LinkFrame;
import dev.strum.ring.Calls;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.Http2Settings;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.net.SocketAddress;
import io.vertx.grpc.client.GrpcClient;
import io.vertx.grpc.client.GrpcClientOptions;
import io.vertx.grpc.client.GrpcClientRequest;
import io.vertx.grpc.common.MethodCardinality;
import io.vertx.grpc.common.ServiceMethod;
import io.vertx.grpc.common.ServiceName;
import java.time.Duration;

/** The service of transport.proto in Vert.x's terms, and how to dial it. */
final class Wire {
  /** The largest request or answer, with room for its envelope. */
  static final int MAX_FRAME_BYTES = Calls.MAX_BYTES + (64 << 10);

  /** The most that a peer may send beyond what has been read. */
  static final int WINDOW_BYTES = 1 << 20;

  /**
   * Each HTTP/2 frame has a fixed cost, which dominates at the default of 16 KB. Far larger ones
   * would cost more again, as Vert.x copies the rest of a frame after each message in it.
   */
  private static final int HTTP_FRAME_BYTES = 128 << 10;

  /** A peer that says nothing for this long, when it should, has its connection dropped. */
  static final Duration PATIENCE = Duration.ofSeconds(5);

  static final Method<IntroductionRequest, Introduction> INTRODUCE =
      new Method<>(
          "Introduce",
          MethodCardinality.UNARY,
          new BulkCodec<>(IntroductionRequest.parser()),
          new BulkCodec<>(Introduction.parser()));
  static final Method<LinkFrame, LinkFrame> LINK =
      new Method<>(
          "Link",
          MethodCardinality.BIDI_STREAMING,
          new BulkCodec<>(LinkFrame.parser()),
          new BulkCodec<>(LinkFrame.parser()));

  private static final ServiceName SERVICE = ServiceName.create("strum", "Transport");

  record Method<Q extends Message, A extends Message>(
      String name, MethodCardinality cardinality, BulkCodec<Q> requests, BulkCodec<A> answers) {
    ServiceMethod<A, Q> client() {
      return ServiceMethod.client(SERVICE, name, cardinality, requests, answers);
    }

    ServiceMethod<Q, A> server() {
      return ServiceMethod.server(SERVICE, name, cardinality, answers, requests);
    }
  }

  private Wire() {}

  static Http2Settings settings() {
    return new Http2Settings().setInitialWindowSize(WINDOW_BYTES).setMaxFrameSize(HTTP_FRAME_BYTES);
  }

  /** A client with a connection of its own, which is made at its first call. */
  static GrpcClient client(Vertx vertx) {
    return GrpcClient.client(
        vertx,
        new GrpcClientOptions().setMaxMessageSize(MAX_FRAME_BYTES),
        new HttpClientOptions()
            .setProtocolVersion(HttpVersion.HTTP_2)
            .setHttp2ClearTextUpgrade(false)
            .setInitialSettings(settings())
            .setHttp2ConnectionWindowSize(WINDOW_BYTES)
            // The transport closes what is idle, so the pool needs no timer of its own for that.
            .setKeepAliveTimeout(0)
            .setHttp2KeepAliveTimeout(0)
            .setConnectTimeout((int) PATIENCE.toMillis()));
  }

  static <Q extends Message, A extends Message> Future<GrpcClientRequest<Q, A>> open(
      GrpcClient client, String address, Method<Q, A> method) {
    try {
      HostAndPort parsed = HostAndPort.fromString(address);
      return client.request(
          SocketAddress.inetSocketAddress(parsed.getPort(), parsed.getHost()), method.client());
    } catch (IllegalArgumentException | IllegalStateException malformed) {
      return Future.failedFuture(malformed);
    }
  }
}
