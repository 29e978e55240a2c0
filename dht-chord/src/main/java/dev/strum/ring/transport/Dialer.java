package dev.strum.ring.transport;

import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.net.ClientOptionsBase;
import io.vertx.core.net.NetClient;
import io.vertx.core.net.NetClientOptions;
import io.vertx.grpc.client.GrpcClient;
import io.vertx.grpc.client.GrpcClientOptions;
import java.util.function.Consumer;

/**
 * Makes a node's connections to others.
 *
 * @param security gives each its keys and trust, if the ring has any. Names of hosts prove nothing
 *     here, and are not checked
 */
public record Dialer(Vertx vertx, Consumer<ClientOptionsBase> security) {
  /** For a ring that is not secured. */
  public static Dialer plain(Vertx vertx) {
    return new Dialer(vertx, options -> {});
  }

  public NetClient sockets() {
    return vertx.createNetClient(
        secured(new NetClientOptions().setHostnameVerificationAlgorithm("")));
  }

  /** A client with a connection of its own, which is made at its first call. */
  GrpcClient grpc() {
    HttpClientOptions http =
        new HttpClientOptions()
            // The transport closes what is idle, so the pool needs no timer of its own for that.
            .setKeepAliveTimeout(0)
            .setHttp2KeepAliveTimeout(0)
            .setProtocolVersion(HttpVersion.HTTP_2)
            .setHttp2ClearTextUpgrade(false)
            .setUseAlpn(true)
            .setVerifyHost(false);
    return GrpcClient.client(
        vertx, new GrpcClientOptions().setMaxMessageSize(Wire.MAX_FRAME_BYTES), secured(http));
  }

  private <T extends ClientOptionsBase> T secured(T options) {
    security.accept(options.setConnectTimeout((int) Wire.PATIENCE.toMillis()));
    return options;
  }
}
