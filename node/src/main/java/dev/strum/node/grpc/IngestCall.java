package dev.strum.node.grpc;

import dev.strum.node.door.ByteBudget;
import dev.strum.node.door.Intake;
import dev.strum.proto.api.IngestRequest;
import dev.strum.proto.api.IngestResponse;
import io.vertx.core.Future;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;

/**
 * The flow of one Ingest call: it hands requests to a {@link Sender} in order, answers them in
 * order, and stops reading while the call or the node holds too much.
 */
final class IngestCall {
  private static final int MAX_UNANSWERED_BYTES = 8 << 20;
  private static final int MAX_UNANSWERED_REQUESTS = 1024;

  private record Pending(int bytes, CompletableFuture<IngestResponse> response) {}

  private final Call<IngestRequest, IngestResponse> call;
  private final Intake intake;
  private final Sender sender;
  private final Queue<Pending> pending = new ArrayDeque<>();

  /** Completes once the sender has been given every request so far. */
  private CompletableFuture<?> handedOver = CompletableFuture.completedFuture(null);

  private int unadmittedRequests;
  private int unansweredRequests;
  private long unansweredBytes;
  private boolean paused;
  private boolean heardLast;

  private IngestCall(Call<IngestRequest, IngestResponse> call, Intake intake) {
    this.call = call;
    this.intake = intake;
    sender = new Sender(intake);
  }

  static void serve(Call<IngestRequest, IngestResponse> call, Intake intake) {
    IngestCall ingest = new IngestCall(call, intake);
    call.listen(ingest::onRequest, ingest::onLast, ingest::onEnd);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The inner future is the response.
  private void onRequest(IngestRequest request) {
    int bytes = request.getSerializedSize();
    CompletableFuture<ByteBudget.Share> admission = intake.budget().admit(bytes);
    CompletableFuture<CompletableFuture<IngestResponse>> taken =
        handedOver.thenCombineAsync(
            admission, (before, share) -> sender.take(request, share), intake.parsers());
    CompletableFuture<IngestResponse> response = taken.thenCompose(answer -> answer);
    handedOver = request.hasOpen() ? response : taken;
    pending.add(new Pending(bytes, response));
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
            Pending next = pending.remove();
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
    var unused = handedOver.whenComplete((done, failure) -> sender.close());
  }

  private void regulate() {
    if (heardLast && unansweredRequests == 0) {
      call.succeed();
    }
    boolean full =
        unadmittedRequests > 0
            || unansweredRequests >= MAX_UNANSWERED_REQUESTS
            || unansweredBytes >= MAX_UNANSWERED_BYTES;
    if (full && !paused) {
      call.pause();
    } else if (paused && !full) {
      call.resume();
    }
    paused = full;
  }
}
