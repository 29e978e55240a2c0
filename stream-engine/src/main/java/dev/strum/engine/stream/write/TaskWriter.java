package dev.strum.engine.stream.write;

import dev.strum.columns.Batch;
import dev.strum.columns.UserException;
import dev.strum.engine.operator.Rejects;
import dev.strum.engine.plan.Table;
import dev.strum.engine.stream.Transactions;
import dev.strum.engine.stream.access.Ids;
import dev.strum.engine.stream.access.Partition;
import dev.strum.engine.stream.access.Partitions;
import dev.strum.proto.stream.Answer;
import dev.strum.proto.stream.Part;
import dev.strum.proto.stream.Refusal;
import dev.strum.proto.stream.Request;
import dev.strum.proto.stream.Rows;
import dev.strum.proto.stream.Transaction;
import dev.strum.ring.Async;
import dev.strum.ring.site.Site;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;

/** One task's rows in one epoch. It has an outbox of its own, which never loses patience. */
final class TaskWriter implements Transactions.Writer {
  private static final long MAX_WAITING_BYTES = 8 << 20;
  private static final int BATCH_OVERHEAD_BYTES = 1 << 10;
  private static final int BATCHES_WITH_NO_REST = 2;
  private static final int LONGEST_REST_MILLIS = 25;
  private static final int BYTES_WORTH_A_REQUEST = 256 << 10;
  private static final Duration RETRY = Duration.ofMillis(500);

  private final Site site;
  private final Partitions partitions;
  private final Transaction epoch;
  private final Runnable wake;
  private final Intake intake;
  private final Piece.Fuse fuse = new Piece.Fuse();
  private final Outbox outbox;
  private final Dealer dealer;
  private final AtomicLong waitingBytes = new AtomicLong();
  private CompletableFuture<Void> stored = CompletableFuture.completedFuture(null);
  private long turn;

  TaskWriter(
      Site site, Partitions partitions, Table stream, Transaction epoch, int task, Runnable wake) {
    this.site = site;
    this.partitions = partitions;
    this.epoch = epoch;
    this.wake = wake;
    intake = new Intake(stream);
    String name = "query/%d/%d/%s".formatted(epoch.getEpoch(), task, epoch.getWriter());
    outbox = new Outbox(Ids.digest(name), this::insist);
    dealer = new Dealer(stream, outbox, fuse);
    turn = task;
  }

  @Override
  public void write(long checkpoint, Batch rows, Rejects rejects) {
    long nowMicros = site.nowMicros().getAsLong();
    Batch fitted = intake.fit(rows);
    Intake.Checked checked = intake.check(fitted, List.of(), nowMicros);
    checked
        .bad()
        .forEach(
            (row, reason) ->
                rejects.reject(
                    intake.text(fitted, row),
                    new UserException(UserException.Category.BAD_ROW, reason)));

    long bytes = rows.retainedBytes() + BATCH_OVERHEAD_BYTES;
    waitingBytes.addAndGet(bytes);
    outbox.hold();
    Dealer.Heading heading =
        new Dealer.Heading(
            Part.newBuilder().setWatermark(rows.watermark()).build(),
            Optional.of(epoch.toBuilder().setCheckpoint(checkpoint).build()),
            turn++,
            nowMicros);
    stored =
        CompletableFuture.allOf(
            stored, dealer.send(checked, heading).whenComplete((done, failure) -> free(bytes)));
  }

  @Override
  public boolean hasRoom() {
    return waitingBytes.get() < MAX_WAITING_BYTES;
  }

  @Override
  public void send() {
    outbox.release();
  }

  @Override
  public CompletableFuture<Void> flushed() {
    send();
    return stored.copy();
  }

  @Override
  public void close() {
    fuse.blow(new CancellationException("the writer is closed"));
    send();
  }

  private void free(long bytes) {
    long before = waitingBytes.getAndAdd(-bytes);
    if (before >= MAX_WAITING_BYTES && before - bytes < MAX_WAITING_BYTES) {
      wake.run();
    }
  }

  private CompletableFuture<Answer> insist(Partition partition, Request request) {
    CompletableFuture<Answer> result = new CompletableFuture<>();
    attempt(partition, request, result);
    return result;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Every end goes to the result.
  private void attempt(Partition partition, Request request, CompletableFuture<Answer> result) {
    partitions
        .ask(partition, request)
        .whenComplete(
            (answer, failure) -> {
              if (failure == null && !isDiskFull(answer)) {
                rest(request, () -> result.complete(answer));
              } else if (failure != null && Async.cause(failure) instanceof UserException) {
                result.completeExceptionally(failure);
              } else if (fuse.failure().isPresent()) {
                result.completeExceptionally(fuse.failure().get());
              } else {
                Async.after(site.host(), RETRY).thenRun(() -> attempt(partition, request, result));
              }
            });
  }

  /**
   * A task that is catching up may write thousands of small batches a second, and would spend a
   * core on storing them as fast as they come. So it rests, the longer the more a request held.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // A pause cannot fail.
  private void rest(Request request, Runnable then) {
    int batches = request.getAppend().getRecordsList().stream().mapToInt(Rows::getPartsCount).sum();
    int restMillis = Math.min(batches - BATCHES_WITH_NO_REST, LONGEST_REST_MILLIS);
    if (restMillis > 0 && request.getSerializedSize() < BYTES_WORTH_A_REQUEST) {
      Async.after(site.host(), Duration.ofMillis(restMillis)).thenRun(then);
    } else {
      then.run();
    }
  }

  private static boolean isDiskFull(Answer answer) {
    return answer.getAppended().getOutcomesList().stream()
        .anyMatch(outcome -> outcome.getRefusal().getCause() == Refusal.Cause.DISK_FULL);
  }
}
