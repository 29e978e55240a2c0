package dev.strum.engine.coordinator;

import static java.util.concurrent.CompletableFuture.allOf;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.strum.columns.Watermarks;
import dev.strum.engine.checkpoint.Journal;
import dev.strum.engine.checkpoint.Savings;
import dev.strum.engine.query.Errands;
import dev.strum.engine.query.Method;
import dev.strum.engine.query.Places;
import dev.strum.engine.query.StoredQuery;
import dev.strum.engine.worker.Workshop;
import dev.strum.proto.Checkpoint;
import dev.strum.proto.Deploy;
import dev.strum.proto.RunName;
import dev.strum.proto.SaveTasks;
import dev.strum.proto.TaskNotice;
import dev.strum.proto.TasksSaved;
import dev.strum.ring.Peer;
import dev.strum.ring.site.Site;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One run of a query's tasks, from a checkpoint until something fails or the input ends. Use it on
 * the host's thread.
 *
 * <p>The order of its first steps is what keeps results exact. It fences the journal, after which
 * no older epoch can commit, and so learns the last checkpoint for certain. It then settles the
 * result at that checkpoint, which aborts all that came after. Only then do its own tasks write.
 */
final class Epoch implements AutoCloseable {
  /** Pins only hold back retention, so they can trail the checkpoints. */
  private static final Duration PIN_INTERVAL = Duration.ofSeconds(10);

  private final Site site;
  private final StoredQuery stored;
  private final Ties ties;
  private final Reports reports;
  private final Errands errands;
  private final Journal journal;
  private final RunName name;
  private final List<Peer> nodes;
  private final Cadence cadence;
  private final Runnable nodeWatcher = this::checkNodes;
  private final CompletableFuture<@Nullable Void> ended = new CompletableFuture<>();
  private Checkpoint committed;
  private int commits;
  private boolean pinPending;

  Epoch(
      Workshop workshop,
      Pacer pacer,
      StoredQuery stored,
      Ties ties,
      Reports reports,
      Errands errands) {
    this.stored = stored;
    this.ties = ties;
    this.reports = reports;
    this.errands = errands;
    site = workshop.site();
    journal = new Journal(workshop.logs(), stored, stored.epoch(), errands);
    name = RunName.newBuilder().setQuery(stored.key().name()).setEpoch(stored.epoch()).build();
    nodes = Places.nodes(stored.record().getTasksList());
    cadence = new Cadence(site.host(), pacer, errands, number -> dependOn(checkpoint(number)));
    committed = stored.record().getOrigin();
  }

  /** Completes once all of the input is committed, and fails if the epoch must end before. */
  CompletableFuture<?> run() {
    nodes.forEach(node -> site.failures().watch(node, nodeWatcher));
    checkNodes();
    dependOn(
        journal
            .fence()
            .thenCompose(
                last -> {
                  committed = last.orElse(committed);
                  pinNow();
                  return ties.settle(name.getEpoch(), committed, true);
                })
            .thenCompose(settled -> deploy())
            .thenRun(() -> cadence.begin(committed.getNumber() + 1)));
    return ended;
  }

  void hear(Peer node, TaskNotice notice) {
    if (!notice.getRun().equals(name)) {
      return;
    }
    if (notice.hasFailure()) {
      ended.completeExceptionally(
          new IllegalStateException(
              "a task on %s failed: %s".formatted(node.name(), notice.getFailure())));
    } else {
      cadence.want(notice.getCheckpoint(), notice.getUrgent());
    }
  }

  /** The first checkpoint is taken at once, and so shows only that the tasks could start. */
  boolean hasMadeProgress() {
    return commits > 1;
  }

  @Override
  public void close() {
    nodes.forEach(node -> site.failures().unwatch(node, nodeWatcher));
  }

  private CompletableFuture<?> deploy() {
    Deploy order =
        Deploy.newBuilder()
            .setRun(name)
            .addAllTasks(stored.record().getTasksList())
            .setCheckpoint(committed)
            .build();
    return allOf(
        nodes.stream()
            .map(node -> errands.insist(() -> Method.DEPLOY.call(site.calls(), node, order)))
            .toArray(CompletableFuture<?>[]::new));
  }

  private CompletableFuture<?> checkpoint(long number) {
    SaveTasks order = SaveTasks.newBuilder().setRun(name).setCheckpoint(number).build();
    CompletableFuture<TasksSaved> all = completedFuture(TasksSaved.getDefaultInstance());
    for (Peer node : nodes) {
      all =
          all.thenCombine(
              errands.insist(() -> Method.SAVE.call(site.calls(), node, order)), Savings::sum);
    }
    return all.thenCompose(saved -> commit(number, saved));
  }

  private CompletableFuture<?> commit(long number, TasksSaved saved) {
    Checkpoint checkpoint =
        Checkpoint.newBuilder()
            .setNumber(number)
            .addAllTasks(saved.getTasksList())
            .setLateRows(committed.getLateRows() + saved.getLateRows())
            .build();
    long watermark = ties.watermarkOf(checkpoint);
    boolean hasNews = saved.getResultRows() > 0 || watermark > ties.watermarkOf(committed);
    return journal
        .commit(checkpoint)
        .thenCompose(
            durable ->
                hasNews || saved.getRejectedRows() > 0
                    ? ties.settle(name.getEpoch(), checkpoint, saved.getRejectedRows() > 0)
                    : completedFuture(null))
        .thenRun(
            () -> {
              committed = checkpoint;
              commits++;
              reports.committed(checkpoint, watermark, saved);
              if (watermark == Watermarks.END) {
                ended.complete(null);
              } else {
                pinSoon();
                cadence.finished(saved.getStoredBytes());
              }
            });
  }

  private void pinSoon() {
    if (!pinPending) {
      pinPending = true;
      errands.after(PIN_INTERVAL, this::pinNow);
    }
  }

  private void pinNow() {
    pinPending = true;
    Checkpoint pinned = committed;
    dependOn(
        ties.pin(pinned)
            .thenRun(
                () -> {
                  pinPending = false;
                  if (committed.getNumber() > pinned.getNumber()) {
                    pinSoon();
                  }
                }));
  }

  private void checkNodes() {
    for (Peer node : nodes) {
      if (!site.failures().isAlive(node)) {
        ended.completeExceptionally(new Setback(node.name() + " was lost"));
      }
    }
  }

  private void dependOn(CompletableFuture<?> work) {
    var unused =
        work.exceptionally(
            failure -> {
              ended.completeExceptionally(failure);
              return null;
            });
  }
}
