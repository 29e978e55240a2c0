package dev.strum.ring.transport;

import dev.strum.proto.LinkFrame;
import io.vertx.core.Handler;
import io.vertx.core.streams.ReadStream;
import io.vertx.core.streams.WriteStream;
import io.vertx.grpc.client.GrpcClient;

/** A call of the service's Link method. */
final class GrpcLine extends Line {
  private final ReadStream<LinkFrame> incoming;
  private final WriteStream<LinkFrame> outgoing;

  GrpcLine(ReadStream<LinkFrame> incoming, WriteStream<LinkFrame> outgoing) {
    super(incoming, outgoing);
    this.incoming = incoming;
    this.outgoing = outgoing;
  }

  static Dial dial(Dialer dialer, String address, LinkFrame greeting) {
    GrpcClient client = dialer.grpc();
    return new Dial(
        Wire.open(client, address, Wire.LINK)
            .compose(
                request -> {
                  // With no handler yet, a failure would be logged. The response fails too.
                  request.exceptionHandler(unused -> {}).write(greeting);
                  return request.response().map(response -> new GrpcLine(response, request));
                }),
        client::close);
  }

  @Override
  void write(LinkFrame frame) {
    outgoing.write(frame);
  }

  @Override
  void onFrame(Handler<LinkFrame> handler) {
    incoming.handler(handler);
  }
}
