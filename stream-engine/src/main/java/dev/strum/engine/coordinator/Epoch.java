package dev.strum.engine.coordinator;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.strum.columns.Watermarks;
import dev.strum.engine.checkpoint.Journal;
import dev.strum.engine.query.Errands;
import dev.strum.engine.query.StoredQuery;
import dev.strum.engine.worker.Workshop;
import dev.strum.proto.Amended;
import dev.strum.proto.Amendment;
import dev.strum.proto.Checkpoint;
import dev.strum.proto.Cue;
import dev.strum.proto.RunName;
import dev.strum.proto.TaskNotice;
import dev.strum.proto.TaskPlace;
import dev.strum.proto.TasksSaved;
import dev.strum.ring.Peer;
import dev.strum.ring.site.Site;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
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
  /** A new task that catches up within this time is close enough behind to take over. */
  private static final Duration CLOSE_BEHIND = Duration.ofMillis(25);

  /** One that cannot gain on the input takes over all the same, after so many rounds. */
  private static final int MAX_CATCH_UP_ROUNDS = 12;

  /** Or after a round that is this long, and not a quarter shorter than the one before. */
  private static final Duration LONG_ROUND = Duration.ofSeconds(1);

  private final Site site;
  private final Ties ties;
  private final Reports reports;
  private final Journal journal;
  private final Herald herald;
  private final RunName name;
  private final Cadence cadence;
  private final Overload overload;
  private final Amendments amendments;

  private final Runnable nodeWatcher = this::checkNodes;
  private final CompletableFuture<@Nullable Void> ended = new CompletableFuture<>();
  private Cast cast;
  private List<Peer> watched = List.of();
  private Checkpoint committed;
  private int commits;
  private BiConsumer<TasksSaved, Boolean> listener = (saved, isHeldBack) -> {};
  private boolean moving;

  /** The shift that takes over at the next checkpoint to begin. */
  private @Nullable Cast relief;

  /** Completes when the next checkpoint to begin is committed. */
  private CompletableFuture<@Nullable Void> nextCommit = new CompletableFuture<>();

  Epoch(
      Workshop workshop,
      Pacer pacer,
      StoredQuery stored,
      Ties ties,
      Reports reports,
      Errands errands) {
    this.ties = ties;
    this.reports = reports;
    site = workshop.site();
    journal = new Journal(workshop.logs(), stored, stored.epoch(), errands);
    herald = new Herald(workshop, stored, ties.query(), errands, this::dependOn);
    name = RunName.newBuilder().setQuery(stored.key().name()).setEpoch(stored.epoch()).build();
    cast =
        Cast.of(
            site.calls(),
            errands,
            name,
            stored.record().getUnattendedShift(),
            stored.record().getTasksList());
    overload = ties.overload(stored.epoch(), site.host());
    amendments = new Amendments(ties, stored.epoch(), site.host(), this::nextCheckpoint);
    cadence = new Cadence(site.host(), pacer, errands, number -> dependOn(checkpoint(number)));
    committed = stored.record().getOrigin();
  }

  /** Completes once all of the input is committed, and fails if the epoch must end before. */
  CompletableFuture<?> run() {
    watch(cast.nodes());
    dependOn(
        journal
            .fence()
            .thenCombine(herald.load(), (last, loaded) -> last)
            .thenCompose(
                last -> {
                  committed = StoredQuery.later(committed, last);
                  ties.pin(committed);
                  return herald.around(true, () -> ties.settle(name.getEpoch(), committed, true));
                })
            .thenCompose(settled -> cast.deploy(committed, OptionalLong.of(committed.getNumber())))
            .thenRun(() -> cadence.begin(committed.getNumber() + 1)));
    return ended;
  }

  /**
   * As {@link #run}, for tasks that are running already. Their last coordinator stopped between
   * checkpoints, with the last one settled.
   */
  CompletableFuture<?> resume() {
    watch(cast.nodes());
    dependOn(
        journal
            .fence()
            .thenCombine(herald.load().thenRun(herald::publishSoon), (last, loaded) -> last)
            .thenAccept(
                last -> {
                  committed = last.orElseThrow();
                  reports.committed(
                      committed, ties.watermarkOf(committed), TasksSaved.getDefaultInstance());
                  cadence.begin(committed.getNumber() + 1);
                }));
    return ended;
  }

  /**
   * Gives the shift that is working, at a moment when no checkpoint is under way, or never if the
   * epoch ends first.
   */
  CompletableFuture<Integer> betweenCheckpoints() {
    return commitNow()
        .thenCompose(
            done -> ended.isDone() ? new CompletableFuture<>() : completedFuture(cast.shift()));
  }

  /**
   * Changes the tasks while they run, and completes once the new ones have committed a checkpoint.
   * Tasks that merge must be on one node. One change at a time.
   */
  CompletableFuture<?> rearrange(List<TaskPlace> places) {
    Cast next = cast.next(places);
    watch(next.nodes());
    moving = true;
    return catchUp(next, 1, Long.MAX_VALUE)
        .thenCompose(
            close -> {
              relief = next;
              return commitNow();
            })
        .thenCompose(handedOver -> commitNow())
        .thenRun(
            () -> {
              moving = false;
              cast = cast.settled();
              watch(cast.nodes());
            });
  }

  /**
   * Names who hears what the tasks told at each checkpoint, once it is committed, and whether the
   * input is being slowed or shed.
   */
  void onCommit(BiConsumer<TasksSaved, Boolean> newListener) {
    listener = newListener;
  }

  void hear(Peer node, TaskNotice notice) {
    if (!notice.getRun().equals(name)) {
      return;
    }
    if (notice.hasFailure()) {
      ended.completeExceptionally(
          new IllegalStateException(
              "a task on %s failed: %s".formatted(node.name(), notice.getFailure())));
    } else if (notice.getCaughtUp()) {
      cadence.caughtUp(notice.getCheckpoint());
    } else {
      cadence.want(notice.getCheckpoint(), notice.getUrgent());
    }
  }

  /** Gives a checkpoint that is begun after this call, once it is committed. */
  CompletableFuture<Checkpoint> nextCheckpoint() {
    return commitNow().thenApply(done -> committed);
  }

  CompletableFuture<Amended> amend(Amendment request) {
    return amendments.hear(request);
  }

  /** Tells the tasks of an understudy how far they may go. */
  CompletableFuture<?> cue(Cue.Builder cue) {
    return cast.cue(cue);
  }

  Checkpoint committed() {
    return committed;
  }

  /** The first checkpoint is taken at once, and so shows only that the tasks could start. */
  boolean hasMadeProgress() {
    return commits > 1;
  }

  @Override
  public void close() {
    overload.close();
    amendments.close();
    watch(List.of());
  }

  /** Has new tasks load one checkpoint after another, while the old ones work on. */
  private CompletableFuture<?> catchUp(Cast next, int round, long lastNanos) {
    return commitNow()
        .thenCompose(
            fresh -> {
              long began = site.host().elapsedNanos();
              return next.deploy(committed, OptionalLong.empty())
                  .thenApply(loaded -> site.host().elapsedNanos() - began);
            })
        .thenCompose(
            nanos ->
                nanos <= CLOSE_BEHIND.toNanos()
                        || nanos > Math.max(LONG_ROUND.toNanos(), lastNanos / 4 * 3)
                        || round == MAX_CATCH_UP_ROUNDS
                    ? completedFuture(null)
                    : catchUp(next, round + 1, nanos).thenRun(() -> {}));
  }

  private CompletableFuture<?> commitNow() {
    CompletableFuture<?> commit = nextCommit;
    cadence.hurry();
    return commit;
  }

  private CompletableFuture<?> checkpoint(long number) {
    CompletableFuture<@Nullable Void> commit = nextCommit;
    nextCommit = new CompletableFuture<>();
    Cast next = relief;
    relief = null;
    CompletableFuture<?> done =
        next == null
            ? cast.save(number, overload.keptShare())
                .thenCompose(saved -> commit(checkpointOf(number, saved), saved))
            : handOver(number, next);
    return done.thenRun(() -> commit.complete(null));
  }

  /**
   * The new tasks do not wait for the commit: if it fails, so does all that they go on to write.
   */
  private CompletableFuture<?> handOver(long number, Cast next) {
    OptionalLong start = OptionalLong.of(number);
    return next.deploy(committed, start)
        .thenCompose(armed -> cast.save(number, overload.keptShare()))
        .thenCompose(
            saved -> {
              Checkpoint checkpoint = checkpointOf(number, saved);
              cast = next;
              return next.deploy(checkpoint, start)
                  .thenCompose(started -> commit(checkpoint, saved));
            });
  }

  private Checkpoint checkpointOf(long number, TasksSaved saved) {
    return Checkpoint.newBuilder()
        .setNumber(number)
        .addAllTasks(saved.getTasksList())
        .setLateRows(committed.getLateRows() + saved.getLateRows())
        .build();
  }

  private CompletableFuture<?> commit(Checkpoint checkpoint, TasksSaved saved) {
    return amendments
        .addTo(saved, checkpoint.getNumber())
        .thenCompose(
            all ->
                overload
                    .review(committed, checkpoint)
                    .thenCompose(reviewed -> commit(reviewed, all)));
  }

  private CompletableFuture<?> commit(Overload.Reviewed reviewed, TasksSaved saved) {
    Checkpoint checkpoint = reviewed.checkpoint();
    long watermark = ties.watermarkOf(checkpoint);
    boolean hasRejects = saved.getRejectedRows() > 0 || reviewed.hasReports();
    boolean hasNews = saved.getResultRows() > 0 || watermark > ties.watermarkOf(committed);
    return journal
        .commit(checkpoint, moving)
        .thenCompose(
            durable ->
                hasNews || hasRejects
                    ? herald.around(
                        saved.getResultRows() > 0,
                        () -> ties.settle(name.getEpoch(), checkpoint, hasRejects))
                    : completedFuture(null))
        .thenCompose(settled -> herald.review(checkpoint))
        .thenRun(
            () -> {
              committed = checkpoint;
              commits++;
              reports.committed(checkpoint, watermark, saved);
              listener.accept(saved, overload.isBraking() || overload.keptShare() < 1);
              reports.braking(overload.isBraking());
              if (watermark == Watermarks.END) {
                dependOn(herald.drained().thenRun(() -> ended.complete(null)));
              } else {
                ties.pin(checkpoint);
                if (herald.isCatchingUp() || reviewed.wantsAnother()) {
                  cadence.want(checkpoint.getNumber() + 1, false);
                }
                cadence.finished(
                    saved.getStoredBytes() + checkpoint.getSerializedSize(),
                    saved.getReloadedBytes(),
                    Duration.of(
                        saved.getResultRows() > 0 ? saved.getLagMicros() : 0, ChronoUnit.MICROS));
              }
            });
  }

  private void watch(List<Peer> nodes) {
    watched.forEach(node -> site.failures().unwatch(node, nodeWatcher));
    watched = nodes;
    watched.forEach(node -> site.failures().watch(node, nodeWatcher));
    checkNodes();
  }

  private void checkNodes() {
    for (Peer node : watched) {
      if (!site.failures().isAlive(node)) {
        ended.completeExceptionally(new Setback(node.name() + " was lost"));
      }
    }
  }

  /** Ends the epoch if this work fails. */
  void dependOn(CompletableFuture<?> work) {
    var unused =
        work.exceptionally(
            failure -> {
              ended.completeExceptionally(failure);
              return null;
            });
  }
}
