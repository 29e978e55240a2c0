package dev.strum.node.grpc;

import com.google.common.base.Ascii;
import com.google.protobuf.Message;
import dev.strum.columns.UserException;
import dev.strum.engine.rights.Rights;
import dev.strum.node.door.Arrival;
import dev.strum.node.door.DisplacedException;
import dev.strum.node.door.Failures;
import dev.strum.node.door.Quota;
import dev.strum.proto.api.Failure;
import dev.strum.ring.Async;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.internal.ContextInternal;
import io.vertx.grpc.common.GrpcStatus;
import io.vertx.grpc.server.GrpcServerRequest;
import io.vertx.grpc.server.GrpcServerResponse;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;

/** One gRPC call, which ends once: with success, with a failure, or because its client has gone. */
final class Call<Q extends Message, A> {
  private static final String CATEGORY_TRAILER = "strum-category";

  /** A status travels in a header, and clients refuse large ones. */
  private static final int MAX_STATUS_CHARACTERS = 800;

  final Context context;
  final Rights rights;
  private final HttpServerRequest carrier;
  private final GrpcServerRequest<Q, A> requests;
  private final GrpcServerResponse<Q, A> responses;
  private final Deframer<Q> deframer;
  private Runnable onEnd = () -> {};
  private boolean ended;

  Call(
      Context context,
      HttpServerRequest carrier,
      GrpcServerRequest<Q, A> requests,
      Q example,
      Rights rights,
      Quota receiving) {
    this.rights = rights;
    this.context = context;
    this.carrier = carrier;
    this.requests = requests;
    responses = requests.response();
    carrier.response().closeHandler(unused -> markEnded());
    requests.exceptionHandler(unused -> markEnded());
    Runnable onLate = () -> fail(new TimeoutException(Arrival.TOO_SLOW));
    var thread = ((ContextInternal) context).nettyEventLoop();
    deframer = new Deframer<>(example, new Arrival(receiving, thread, onLate));
    carrier.handler(unheard -> {});
  }

  /**
   * Starts to listen. A handler that throws fails the call.
   *
   * @param onLast hears that the client will send no more
   * @param onEnd hears that the call is over, for whatever cause
   */
  void listen(Consumer<Q> onRequest, Runnable onLast, Runnable onEnd) {
    this.onEnd = onEnd;
    Consumer<Q> reader = request -> attempt(() -> onRequest.accept(request));
    carrier.handler(bytes -> attempt(() -> deframer.read(bytes, reader)));
    requests.endHandler(
        unused -> {
          attempt(deframer::checkWhole);
          attempt(onLast);
        });
  }

  /** Serves a call of one request and one response. */
  void answerOnce(Function<Q, CompletableFuture<A>> answer) {
    AtomicBoolean isAsked = new AtomicBoolean();
    listen(
        request -> {
          if (!isAsked.getAndSet(true)) {
            when(answer.apply(request), response -> write(response).onComplete(sent -> succeed()));
          }
        },
        () -> {
          if (!isAsked.get()) {
            end(GrpcStatus.INVALID_ARGUMENT, "this method takes a message");
          }
        },
        () -> {});
  }

  /** Goes on with a result on the call's thread, unless either has failed by then. */
  <T> void when(CompletableFuture<T> result, Consumer<T> then) {
    Future.fromCompletionStage(result, context)
        .onComplete(value -> attempt(() -> then.accept(value)), this::fail);
  }

  /**
   * Stops reading bytes, and so closes the client's flow-control window. To pause the messages
   * would first let sixteen more arrive, of any size.
   */
  void pause() {
    if (!ended && !carrier.isEnded()) {
      carrier.pause();
    }
  }

  void resume() {
    if (!carrier.isEnded()) {
      carrier.resume();
    }
  }

  /** Completes once the response has left this node, or never will. */
  Future<Void> write(A response) {
    return ended ? Future.succeededFuture() : responses.write(response);
  }

  void succeed() {
    end(GrpcStatus.OK, "");
  }

  void fail(Throwable cause) {
    if (ended) {
      return;
    }
    Failure failure = Failures.describe(cause);
    if (Async.cause(cause) instanceof DisplacedException) {
      end(GrpcStatus.ABORTED, failure.getMessage());
      return;
    }
    switch (failure.getFault()) {
      case USER -> {
        responses.trailers().add(CATEGORY_TRAILER, failure.getCategory());
        end(
            switch (UserException.Category.valueOf(failure.getCategory())) {
              case UNAUTHENTICATED -> GrpcStatus.UNAUTHENTICATED;
              case FORBIDDEN -> GrpcStatus.PERMISSION_DENIED;
              default -> GrpcStatus.INVALID_ARGUMENT;
            },
            failure.getMessage());
      }
      case UNAVAILABLE -> end(GrpcStatus.UNAVAILABLE, failure.getMessage());
      default -> end(GrpcStatus.INTERNAL, failure.getMessage());
    }
  }

  /** Takes a step unless the call is over, and fails the call if it throws. */
  void attempt(Runnable step) {
    try {
      if (!ended) {
        step.run();
      }
    } catch (Deframer.Refusal refusal) {
      end(refusal.status, Async.describe(refusal));
    } catch (RuntimeException failure) {
      fail(failure);
    }
  }

  private void end(GrpcStatus status, String message) {
    if (!ended) {
      markEnded();
      responses.status(status).statusMessage(Ascii.truncate(message, MAX_STATUS_CHARACTERS, "..."));
      responses.end();
      // What the client still sends is dropped, or it would fill its connection's window.
      resume();
    }
  }

  private void markEnded() {
    if (!ended) {
      ended = true;
      deframer.close();
      onEnd.run();
    }
  }
}
