package dev.strum.ring.transport;

import dev.strum.proto.IntroductionRequest;
import dev.strum.ring.Peer;
import io.vertx.grpc.client.GrpcClient;
import io.vertx.grpc.client.GrpcClientResponse;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** A node that was known only by its address, and the ring that it belongs to. */
public record Seed(Peer peer, long ringId) {
  /** Asks who is at HOST:PORT. The future fails if no node answers there in time. */
  public static CompletableFuture<Seed> at(Dialer dialer, String address, Duration timeout) {
    GrpcClient client = dialer.grpc();
    return Wire.open(client, address, Wire.INTRODUCE)
        .compose(request -> request.send(IntroductionRequest.getDefaultInstance()))
        .compose(GrpcClientResponse::last)
        .map(answer -> new Seed(Peer.from(answer.getNode()), answer.getRingId()))
        .timeout(timeout.toNanos(), TimeUnit.NANOSECONDS)
        .andThen(unused -> client.close())
        .toCompletionStage()
        .toCompletableFuture();
  }
}
