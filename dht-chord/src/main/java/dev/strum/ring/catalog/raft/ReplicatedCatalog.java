package dev.strum.ring.catalog.raft;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.util.concurrent.MoreExecutors;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.strum.proto.CatalogCall;
import dev.strum.proto.CatalogReply;
import dev.strum.ring.Beat;
import dev.strum.ring.Calls;
import dev.strum.ring.NodeId;
import dev.strum.ring.Peer;
import dev.strum.ring.Ring;
import dev.strum.ring.catalog.Arcs;
import dev.strum.ring.catalog.Catalog;
import dev.strum.ring.catalog.CatalogClient;
import dev.strum.ring.catalog.CatalogException;
import java.io.IOException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * One node's part in the ring's catalog: the copies of arcs that it keeps, and its way to all of
 * them. Any thread may use it. Only {@link #open} and {@link #close} block.
 */
public final class ReplicatedCatalog implements AutoCloseable {
  private static final Duration CLOSE_LIMIT = Duration.ofSeconds(10);
  private static final Duration HAND_OVER_LIMIT = Duration.ofSeconds(60);
  private static final ThreadFactory THREADS =
      new ThreadFactoryBuilder().setDaemon(true).setNameFormat("catalog-%d").build();

  /** Twice what the keepers use, for a thread may not be free yet when its work has ended. */
  private static final int MAX_WORKERS = 2 * Keeper.MAX_THREADS * Arcs.MAX_COUNT;

  private final ExecutorService workers =
      new ThreadPoolExecutor(
          0, MAX_WORKERS, 1, TimeUnit.MINUTES, new SynchronousQueue<>(), THREADS);

  /** It only hands out work, and never blocks, for a late pulse would start an election. */
  private final ScheduledExecutorService ticker =
      Executors.newSingleThreadScheduledExecutor(THREADS);

  private final Pace pace;
  private final Ring ring;
  private final Link link;
  private final Router router;
  private final CatalogClient client;
  private final List<Keeper> keepers = new ArrayList<>();
  private final List<Upkeep> upkeep = new ArrayList<>();
  private final Pulses pulses;

  private ReplicatedCatalog(CatalogFolder folder, Peer self, Ring ring, Calls calls, Pace pace) {
    this.pace = pace;
    this.ring = ring;
    link = new Link(self, ring, calls, folder);
    router = new Router(link, ring, pace.patience());
    client = new CatalogClient(router, link.arcCount(), self.id(), new SecureRandom().nextLong());
    for (int arc = 0; arc < link.arcCount(); arc++) {
      Mover mover = new Mover(link, ring, pace);
      Keeper keeper = new Keeper(arc, folder, link, router, mover, workers);
      keepers.add(keeper);
      upkeep.add(new Upkeep(keeper::needsTending, keeper::tend));
    }
    upkeep.add(new Upkeep(folder::hasUnsavedGenerations, folder::saveGenerations));
    pulses = new Pulses(link, keepers);
  }

  /**
   * Starts this node's copies, and serves them over {@code calls}. It waits for no other node, and
   * the ring need not have been joined yet.
   *
   * @param path a folder for the catalog alone, which is made if need be
   * @param arcCount the same on every node of the ring, for good
   * @param founder whether to make the arcs. Say so until one call has returned, for a founding
   *     that was cut short is then finished, and never after: a lost folder would be founded anew.
   * @throws IOException if the folder is damaged, or in a newer format
   */
  public static ReplicatedCatalog open(
      Path path, Peer self, Ring ring, Calls calls, int arcCount, boolean founder)
      throws IOException {
    return open(path, self, ring, calls, arcCount, founder, Pace.USUAL);
  }

  static ReplicatedCatalog open(
      Path path, Peer self, Ring ring, Calls calls, int arcCount, boolean founder, Pace pace)
      throws IOException {
    var opened =
        new ReplicatedCatalog(CatalogFolder.open(path, arcCount, founder), self, ring, calls, pace);
    try {
      opened.start();
      return opened;
    } catch (IOException | RuntimeException e) {
      opened.close();
      throw e;
    }
  }

  /** Its operations fail after ten seconds without an answer. */
  public Catalog catalog() {
    return client;
  }

  /** Asks each arc's leader how it stands. Takes about three seconds at most, and never fails. */
  public CompletableFuture<List<ArcReport>> arcs() {
    return Futures.forEachArc(
        link.arcCount(),
        arc ->
            router
                .report(arc)
                .handle(
                    (report, failure) ->
                        failure == null ? ArcReport.of(arc, report) : ArcReport.leaderless(arc)));
  }

  /**
   * Gives all of this node's copies to others, for a node that leaves for good. Call it while the
   * node is still in the ring. If it fails with a {@link CatalogException}, at once on the ring's
   * last node and otherwise within a minute, the node is still needed and carries on as before.
   */
  public CompletableFuture<Void> handOver() {
    link.setLeaving(true);
    long deadlineNanos = System.nanoTime() + HAND_OVER_LIMIT.toNanos();
    return ring.followers(link.self().id(), 2)
        .handle((nodes, failure) -> failure == null && nodes.size() < 2)
        .thenCompose(alone -> awaitHandOver(alone ? System.nanoTime() : deadlineNanos));
  }

  /**
   * Brings back the arcs whose majority is gone for good, each from the best copy on the nodes that
   * are up, so start all that can be started first. An arc that has a majority is left alone, and
   * so is one with no copy, unless {@code emptyLostArcs} says to start it again with no entries.
   *
   * <p>Writes that only the lost nodes had are lost. In a rebuilt arc every key gets a higher
   * revision than it ever had, and watches expire. A former member that returns sets its copy aside
   * as soon as it reaches a node that knows of the recovery. One that is only cut off, along with
   * its majority, cannot know: never use this on one side of a partition, nor on two nodes at once.
   *
   * <p>It takes about five seconds, and may be repeated. It fails with a {@link CatalogException}
   * if a node of the ring does not answer, or a former member is only paused.
   */
  public CompletableFuture<List<ArcRecovery>> recover(boolean emptyLostArcs) {
    return new Recovery(link, ring, router, pace.patience(), emptyLostArcs).run();
  }

  /** Stops, and keeps this node's copies for its next start. */
  @Override
  public synchronized void close() {
    if (ticker.isShutdown()) {
      return;
    }
    client.close();
    router.close();
    ticker.shutdownNow();
    keepers.forEach(Keeper::withdraw);
    pulses.beat();
    // Ratis takes up to a second to close each.
    Futures.forEachArc(
            link.arcCount(), arc -> CompletableFuture.runAsync(keepers.get(arc)::close, workers))
        .join();
    workers.shutdownNow();
    MoreExecutors.shutdownAndAwaitTermination(workers, CLOSE_LIMIT);
  }

  Arcs router() {
    return router;
  }

  Keeper keeper(int arc) {
    return keepers.get(arc);
  }

  private void start() throws IOException {
    for (Keeper keeper : keepers) {
      keeper.start();
    }
    link.serve(this::answer);
    ticker.execute(this::tick);
  }

  private CompletableFuture<CatalogReply.Builder> answer(NodeId caller, CatalogCall call) {
    if (call.hasPulse() && !ticker.isShutdown()) {
      return pulses.answer(caller, call.getPulse());
    }
    if (call.hasElected()) {
      router.locator(call.getArc()).adopt(caller);
      pulses.followLeaders();
    }
    return keepers.get(call.getArc()).answer(call);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // It ends with the ticker.
  private void tick() {
    try {
      Duration wait =
          Beat.untilNext(pace.tick(), MILLISECONDS.toMicros(System.currentTimeMillis()));
      ticker.schedule(this::tick, wait.toNanos(), TimeUnit.NANOSECONDS);
      pulses.beat();
      pulses.followLeaders();
      keepers.forEach(Keeper::doChores);
      upkeep.forEach(Upkeep::beginIfDue);
    } catch (RuntimeException e) {
      warn(e);
    }
  }

  private void warn(Exception failure) {
    if (!ticker.isShutdown()) {
      Keeper.LOG.log(System.Logger.Level.WARNING, "The catalog's upkeep failed", failure);
    }
  }

  private interface Task {
    void run() throws IOException, InterruptedException;
  }

  /** Work that may block, and so gets a worker, but only when it is due and not under way. */
  private final class Upkeep {
    private final BooleanSupplier isDue;
    private final Task task;
    private volatile boolean running;
    private boolean failing;

    Upkeep(BooleanSupplier isDue, Task task) {
      this.isDue = isDue;
      this.task = task;
    }

    void beginIfDue() {
      if (!running && isDue.getAsBoolean()) {
        running = true;
        workers.execute(this::run);
      }
    }

    /** Logs only the first of a run of failures, which a full disk would make endless. */
    private void run() {
      try {
        task.run();
        failing = false;
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      } catch (IOException | RuntimeException e) {
        if (!failing) {
          warn(e);
        }
        failing = true;
      } finally {
        running = false;
      }
    }
  }

  private CompletableFuture<Void> awaitHandOver(long deadlineNanos) {
    List<Integer> kept = keepers.stream().filter(Keeper::hasCopy).map(Keeper::arc).toList();
    if (kept.isEmpty()) {
      return CompletableFuture.completedFuture(null);
    }
    if (System.nanoTime() - deadlineNanos >= 0 || ticker.isShutdown()) {
      link.setLeaving(false);
      return CompletableFuture.failedFuture(
          new CatalogException("no other node could take over arcs " + kept, false));
    }
    return Futures.after(pace.tick().dividedBy(4))
        .thenCompose(later -> awaitHandOver(deadlineNanos));
  }
}
