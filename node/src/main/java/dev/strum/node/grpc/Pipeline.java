package dev.strum.node.grpc;

import com.google.protobuf.Message;
import dev.strum.node.door.ByteBudget;
import dev.strum.node.door.Intake;
import io.vertx.core.Future;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;

/**
 * The flow of one call with an answer for each request: it hands them to a {@link Handler} in
 * order, answers them in order, and stops reading while the call or the node holds too much.
 */
final class Pipeline<Q extends Message, A> {
  private static final int MAX_UNANSWERED_BYTES = 8 << 20;
  private static final int MAX_UNANSWERED_REQUESTS = 1024;

  /** What the requests mean. It is given one at a time, on a parser's thread. */
  interface Handler<Q extends Message, A> {
    CompletableFuture<A> take(Q request, ByteBudget.Share share);

    /** Whether the next request must wait for this one's answer. */
    default boolean holdsUpNext(Q request) {
      return false;
    }

    /** About the memory that a request holds until it is answered. */
    default int weightBytes(Q request) {
      return request.getSerializedSize();
    }

    default int maxUnanswered() {
      return MAX_UNANSWERED_REQUESTS;
    }

    /** The call is over, and the last request has been taken. */
    default void close() {}
  }

  private record Pending<A>(int bytes, CompletableFuture<A> response) {}

  private final Call<Q, A> call;
  private final Intake intake;
  private final Handler<Q, A> handler;
  private final Queue<Pending<A>> pending = new ArrayDeque<>();

  /** Completes once the handler has been given every request so far. */
  private CompletableFuture<?> handedOver = CompletableFuture.completedFuture(null);

  private int unadmittedRequests;
  private int unansweredRequests;
  private long unansweredBytes;
  private boolean paused;
  private boolean heardLast;

  private Pipeline(Call<Q, A> call, Intake intake, Handler<Q, A> handler) {
    this.call = call;
    this.intake = intake;
    this.handler = handler;
  }

  static <Q extends Message, A> void serve(Call<Q, A> call, Intake intake, Handler<Q, A> handler) {
    var pipeline = new Pipeline<>(call, intake, handler);
    call.listen(pipeline::onRequest, pipeline::onLast, pipeline::onEnd);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The inner future is the response.
  private void onRequest(Q request) {
    int bytes = handler.weightBytes(request);
    CompletableFuture<ByteBudget.Share> admission = intake.admit(bytes, bytes);
    CompletableFuture<CompletableFuture<A>> taken =
        handedOver.thenCombineAsync(
            admission, (before, share) -> handler.take(request, share), intake.parsers());
    CompletableFuture<A> response = taken.thenCompose(answer -> answer);
    handedOver = handler.holdsUpNext(request) ? response : taken;
    pending.add(new Pending<>(bytes, response));
    unansweredRequests++;
    unansweredBytes += bytes;
    Future.fromCompletionStage(response, call.context)
        .onComplete(
            settled -> {
              // No response settles before its request has been admitted.
              admission.join().release();
              answerInOrder();
            });
    if (!admission.isDone()) {
      unadmittedRequests++;
      call.when(admission, share -> onAdmitted());
    }
    regulate();
  }

  private void onAdmitted() {
    unadmittedRequests--;
    regulate();
  }

  private void answerInOrder() {
    call.attempt(
        () -> {
          while (!pending.isEmpty() && pending.element().response.isDone()) {
            Pending<A> next = pending.remove();
            call.write(next.response.join()).onComplete(written -> onAnswered(next.bytes));
          }
        });
  }

  private void onAnswered(int bytes) {
    unansweredRequests--;
    unansweredBytes -= bytes;
    regulate();
  }

  private void onLast() {
    heardLast = true;
    regulate();
  }

  private void onEnd() {
    var unused = handedOver.whenComplete((done, failure) -> handler.close());
  }

  private void regulate() {
    if (heardLast && unansweredRequests == 0) {
      call.succeed();
    }
    boolean full =
        unadmittedRequests > 0
            || unansweredRequests >= handler.maxUnanswered()
            || unansweredBytes >= MAX_UNANSWERED_BYTES;
    if (full && !paused) {
      call.pause();
    } else if (paused && !full) {
      call.resume();
    }
    paused = full;
  }
}
