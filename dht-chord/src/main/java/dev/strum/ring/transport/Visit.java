package dev.strum.ring.transport;

import com.google.protobuf.ByteString;
import dev.strum.proto.Introduction;
import dev.strum.proto.LinkFrame;
import dev.strum.proto.Parcel;
import dev.strum.ring.Async;
import dev.strum.ring.Peer;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.grpc.common.GrpcStatus;
import io.vertx.grpc.server.GrpcServerRequest;
import io.vertx.grpc.server.GrpcServerResponse;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A link as its recipient sees it. Nothing gets further until the greeting has been checked. */
final class Visit {
  /** Takes what a peer brings, on the thread of its connection. */
  interface Receiver {
    void greeted(Peer sender);

    void receive(Peer sender, Parcel parcel);

    CompletableFuture<ByteString> answer(Peer caller, String method, ByteString request);
  }

  private final Introduction self;
  private final Receiver receiver;
  private final Context context;
  private final GrpcServerRequest<LinkFrame, LinkFrame> incoming;
  private final GrpcServerResponse<LinkFrame, LinkFrame> outgoing;
  private @Nullable Peer sender;
  private boolean ended;

  Visit(
      Introduction self,
      Receiver receiver,
      Context context,
      GrpcServerRequest<LinkFrame, LinkFrame> incoming) {
    this.self = self;
    this.receiver = receiver;
    this.context = context;
    this.incoming = incoming;
    this.outgoing = incoming.response();
  }

  void start() {
    outgoing.exceptionHandler(unused -> ended = true).drainHandler(unused -> incoming.resume());
    incoming
        .exceptionHandler(unused -> ended = true)
        .endHandler(unused -> end(GrpcStatus.OK, "done"))
        .handler(this::receive);
  }

  private void receive(LinkFrame frame) {
    if (ended) {
      return;
    }
    if (sender == null) {
      greet(frame.getGreeting());
    } else if (frame.hasParcel()) {
      receiver.receive(sender, frame.getParcel());
    } else if (frame.hasRequest()) {
      answer(sender, frame.getRequest());
    }
  }

  private void greet(LinkFrame.Greeting greeting) {
    if (!greeting.hasSender()) {
      end(GrpcStatus.FAILED_PRECONDITION, "a link begins with a greeting");
    } else if (greeting.getRingId() != self.getRingId()) {
      end(GrpcStatus.FAILED_PRECONDITION, "the node there belongs to another ring");
    } else if (greeting.getRecipientId() != self.getNode().getId()) {
      end(GrpcStatus.FAILED_PRECONDITION, "another node is there now");
    } else {
      sender = Peer.from(greeting.getSender());
      receiver.greeted(sender);
      write(LinkFrame.newBuilder().setWelcome(self));
    }
  }

  private void answer(Peer caller, LinkFrame.Request request) {
    LinkFrame.Answer.Builder answer = LinkFrame.Answer.newBuilder().setNumber(request.getNumber());
    Future.fromCompletionStage(
            receiver.answer(caller, request.getMethod(), request.getBody()), context)
        .map(answer::setBody)
        .otherwise(failure -> answer.setFailure(Async.describe(failure)))
        .onSuccess(unused -> write(LinkFrame.newBuilder().setAnswer(answer)));
  }

  private void write(LinkFrame.Builder frame) {
    if (ended) {
      return;
    }
    outgoing.write(frame.build());
    // A caller that does not read its answers is given no more work to answer.
    if (outgoing.writeQueueFull()) {
      incoming.pause();
    }
  }

  private void end(GrpcStatus status, String cause) {
    if (!ended) {
      ended = true;
      outgoing.status(status).statusMessage(cause).end();
    }
  }
}
