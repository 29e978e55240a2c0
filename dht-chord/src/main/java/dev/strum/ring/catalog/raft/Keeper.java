package dev.strum.ring.catalog.raft;

import com.google.common.util.concurrent.MoreExecutors;
import dev.strum.proto.ArcRequest;
import dev.strum.proto.CatalogCall;
import dev.strum.proto.CatalogReply;
import dev.strum.proto.CopyStatus;
import dev.strum.proto.LeaderReport;
import dev.strum.proto.Reign;
import dev.strum.ring.NodeId;
import dev.strum.ring.catalog.arc.Arc;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * All that one node does for one arc: it answers calls, and makes, reopens and drops the node's
 * copy. The lock orders changes to which copy that is; answering takes no lock.
 */
final class Keeper {
  static final System.Logger LOG = System.getLogger(ReplicatedCatalog.class.getName());

  /** A copy that no leader has called for so long asks whether it is still needed. */
  private static final Duration ADRIFT_AFTER = Pulses.LIMIT;

  /** Calls that come while so many wait for a thread are refused. */
  private static final int MAX_WAITING_CALLS = 8192;

  /** The most workers in use at once: the two queues, tending, a snapshot and closing. */
  static final int MAX_THREADS = 5;

  private final int arc;
  private final CatalogFolder folder;
  private final Link link;
  private final Router router;
  private final Mover mover;
  private final Executor workers;

  /** For work that comes in floods, and may block briefly. */
  private final Executor inTurn;

  /** For what other copies and leaders ask, which waits for the disk. */
  private final Executor replication;

  private final Semaphore roomForCalls = new Semaphore(MAX_WAITING_CALLS);
  private final AtomicBoolean snapshotting = new AtomicBoolean();
  private volatile @Nullable Replica copy;
  private volatile long lastLedNanos = System.nanoTime();
  private volatile long enlistments;
  private long lastReleaseNanos = System.nanoTime();

  /**
   * A copy from disk serves no client until the ring has had the chance to say it is superseded.
   */
  private volatile boolean vetted;

  /** Set from before a new copy is agreed to, until it is there. */
  private volatile boolean admitting;

  private volatile boolean closed;

  Keeper(int arc, CatalogFolder folder, Link link, Router router, Mover mover, Executor workers) {
    this.arc = arc;
    this.folder = folder;
    this.link = link;
    this.router = router;
    this.mover = mover;
    this.workers = workers;
    inTurn = MoreExecutors.newSequentialExecutor(workers);
    replication = MoreExecutors.newSequentialExecutor(workers);
  }

  int arc() {
    return arc;
  }

  /** The copy, superseded or not. */
  Optional<Replica> copy() {
    return Optional.ofNullable(copy);
  }

  /** Or is about to. Once this is false on a node that is leaving, it stays so. */
  boolean hasCopy() {
    return admitting || copy != null;
  }

  Optional<Reign> reign() {
    return current().flatMap(Replica::reign);
  }

  /** Whether the reign is this node's and goes on, with that follower in it. */
  boolean upholds(Reign reign, NodeId follower) {
    return during(reign).filter(running -> running.appenders().serve(follower)).isPresent();
  }

  void trust(Reign reign) {
    during(reign)
        .ifPresent(
            running -> {
              running.postponeElection();
              lastLedNanos = System.nanoTime();
            });
  }

  void doubt(Reign reign) {
    during(reign).ifPresent(running -> running.candidacy().doubt(reign));
  }

  synchronized void start() throws IOException {
    OptionalLong generation = folder.latestCopy(arc);
    if (generation.isPresent()) {
      router.locator(arc).remember(Quorum.voters(open(generation.getAsLong()).membership()));
    }
  }

  /** Answers as a node with no copy from now on. */
  void withdraw() {
    closed = true;
  }

  synchronized void close() {
    try {
      if (copy != null) {
        copy.close();
      }
    } catch (IOException e) {
      LOG.log(Level.WARNING, "Arc " + arc + " did not close cleanly", e);
    }
  }

  CompletableFuture<CatalogReply.Builder> answer(CatalogCall call) {
    var refusal = CompletableFuture.completedFuture(CatalogReply.newBuilder());
    var reply =
        switch (call.getKindCase()) {
          case REQUEST -> leadership().map(lead -> answer(lead, call.getRequest())).orElse(refusal);
          case REPORT -> {
            boolean moving = mover.isMoving();
            yield leadership().map(lead -> lead.report(moving)).orElse(refusal);
          }
          case PROBE -> on(inTurn, () -> CatalogReply.newBuilder().setStatus(status()));
          case ENLIST -> on(replication, () -> admit(() -> enlist(call.getEnlist())));
          case REBUILD -> on(replication, () -> admit(() -> rebuild(call.getRebuild())));
          case APPEND_ENTRIES, INSTALL_SNAPSHOT, REQUEST_VOTE, START_ELECTION ->
              on(replication, () -> deliver(call));
          case ELECTED, PULSE, KIND_NOT_SET -> refusal;
        };
    return reply.thenApply(ready -> ready.setTerm(current().map(Replica::term).orElse(0L)));
  }

  /** Whether {@link #tend} has anything to do. Does not block, and is not for use during that. */
  boolean needsTending() {
    return !vetted
        || copy().filter(running -> !running.isOpen()).isPresent()
        || leadership().map(lead -> !mover.mayRest(lead.copy())).orElseGet(this::isAdrift);
  }

  /** Takes the next step in the copy's life. Blocks, and is for one thread at a time. */
  void tend() throws IOException, InterruptedException {
    if (!vetted) {
      Futures.await(router.locator(arc).survey());
      vetted = true;
    }
    Optional<Leadership> leadership = leadership();
    if (leadership.isPresent()) {
      mover.follow(leadership.get().copy());
    } else if (isAdrift()) {
      long enlistmentsBefore = enlistments;
      Optional<LeaderReport> report = Futures.await(router.report(arc));
      if (report.isPresent()) {
        dropIfNeedless(report.get(), enlistmentsBefore);
      }
    }
    reopenIfClosed();
  }

  /** Does what cannot wait for {@link #tend}, and does not block. For one thread at a time. */
  void doChores() {
    Replica running = copy;
    if (running == null) {
      return;
    }
    current().ifPresent(sound -> sound.candidacy().beginIfLeaderless());
    if (!running.leads() || System.nanoTime() - lastReleaseNanos > Router.POLL_HOLD.toNanos()) {
      lastReleaseNanos = System.nanoTime();
      running.state().releasePolls();
    }
    if (running.isSnapshotDue() && running.isOpen() && !snapshotting.getAndSet(true)) {
      workers.execute(() -> snapshot(running));
    }
  }

  private CompletableFuture<CatalogReply.Builder> answer(Leadership lead, ArcRequest request) {
    return request.hasWrite() ? queue(inTurn, () -> lead.answer(request)) : lead.answer(request);
  }

  private boolean isAdrift() {
    return copy != null && System.nanoTime() - lastLedNanos > ADRIFT_AFTER.toNanos();
  }

  private Optional<Replica> during(Reign reign) {
    return current().filter(running -> running.reign().equals(Optional.of(reign)));
  }

  private Optional<Replica> current() {
    return copy().filter(running -> running.generation() == folder.generation(arc) && !closed);
  }

  private Optional<Leadership> leadership() {
    return current().filter(running -> vetted).flatMap(running -> Leadership.of(running, link));
  }

  private CopyStatus.Builder status() {
    CopyStatus.Builder status = copy().map(Replica::status).orElseGet(CopyStatus::newBuilder);
    List<NodeId> members =
        status.getVoting()
            ? Quorum.voters(status.getMembership())
            : router.locator(arc).lastMembers();
    return status.addAllHints(link.introduce(members));
  }

  private CatalogReply.Builder deliver(CatalogCall call) throws IOException {
    CatalogReply.Builder reply = CatalogReply.newBuilder();
    Optional<Replica> running = current();
    if (running.isPresent()) {
      reply.setRaft(running.get().deliver(call));
      if (!call.hasRequestVote()) {
        lastLedNanos = System.nanoTime();
      }
    }
    return reply;
  }

  private CatalogReply.Builder admit(Work work) throws IOException {
    admitting = true;
    try {
      return work.run();
    } finally {
      admitting = false;
    }
  }

  private synchronized CatalogReply.Builder enlist(CatalogCall.Enlist enlist) throws IOException {
    long generation = enlist.getGeneration();
    if (closed || link.isLeaving(link.self().id()) || generation != folder.generation(arc)) {
      return CatalogReply.newBuilder();
    }
    enlistments = enlistments + 1;
    lastLedNanos = System.nanoTime();
    reopenIfClosed();
    if (current().isEmpty()) {
      drop();
      folder.createEmpty(arc, generation);
      open(generation);
    }
    current().ifPresent(running -> running.enlist(enlist.getTerm()));
    return CatalogReply.newBuilder().setDone(true);
  }

  /** The new generation is on disk before anyone hears of it, for that fences the old copies. */
  private synchronized CatalogReply.Builder rebuild(CatalogCall.Rebuild rebuild)
      throws IOException {
    long generation = rebuild.getGeneration();
    boolean hasState = status().getHasState();
    if (closed
        || generation <= folder.generation(arc)
        || current().filter(Replica::isFollowed).isPresent()
        || !(hasState || rebuild.getAllowEmpty())) {
      return CatalogReply.newBuilder();
    }
    reopenIfClosed();
    Arc state = hasState ? copy().orElseThrow().salvage() : new Arc();
    state.renumberAbove(generation);
    folder.createSeeded(arc, generation, state);
    folder.learnGeneration(arc, generation);
    drop();
    open(generation);
    LOG.log(Level.WARNING, "Arc {0} of the catalog was rebuilt on this node", arc);
    return CatalogReply.newBuilder().setDone(true);
  }

  /** The report must have been asked for after the last enlistment, or it may not know of that. */
  private synchronized void dropIfNeedless(LeaderReport report, long enlistmentsBefore)
      throws IOException {
    router.locator(arc).remember(link.meet(report.getHintsList()));
    long self = link.self().id().bits();
    if (!closed
        && enlistments == enlistmentsBefore
        && report.getSettled()
        && report.getGeneration() == folder.generation(arc)
        && report.getMembersList().stream().noneMatch(member -> member.getId() == self)) {
      drop();
    }
  }

  private synchronized void reopenIfClosed() throws IOException {
    Replica old = copy;
    if (!closed && old != null && !old.isOpen()) {
      old.close();
      open(old.generation());
    }
  }

  private Replica open(long generation) throws IOException {
    folder.learnGeneration(arc, generation);
    Replica opened = new Replica(arc, generation, folder.copy(arc, generation), link, replication);
    copy = opened;
    opened.candidacy().beginIfLeaderless();
    return opened;
  }

  private void drop() throws IOException {
    Replica old = copy;
    if (old == null) {
      return;
    }
    old.close();
    if (old.generation() < folder.generation(arc)) {
      folder.saveGenerations();
      folder.setAside(arc, old.generation());
    } else {
      folder.delete(arc, old.generation());
    }
    copy = null;
  }

  private void snapshot(Replica running) {
    try {
      running.snapshot();
    } catch (IOException e) {
      LOG.log(running.isOpen() ? Level.WARNING : Level.DEBUG, "No snapshot of arc " + arc, e);
    } finally {
      snapshotting.set(false);
    }
  }

  private interface Work {
    CatalogReply.Builder run() throws IOException;
  }

  private CompletableFuture<CatalogReply.Builder> on(Executor executor, Work work) {
    return queue(
        executor,
        () -> {
          try {
            return CompletableFuture.completedFuture(work.run());
          } catch (IOException e) {
            return CompletableFuture.failedFuture(e);
          }
        });
  }

  private CompletableFuture<CatalogReply.Builder> queue(
      Executor executor, Supplier<CompletableFuture<CatalogReply.Builder>> work) {
    if (!roomForCalls.tryAcquire()) {
      return CompletableFuture.completedFuture(CatalogReply.newBuilder());
    }
    return CompletableFuture.completedFuture(work)
        .thenComposeAsync(
            queued -> {
              roomForCalls.release();
              return queued.get();
            },
            executor);
  }
}
