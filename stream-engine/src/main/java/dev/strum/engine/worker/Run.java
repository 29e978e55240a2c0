package dev.strum.engine.worker;

import dev.strum.engine.checkpoint.Archive;
import dev.strum.engine.checkpoint.Journal;
import dev.strum.engine.dispatch.Cost;
import dev.strum.engine.dispatch.Costs;
import dev.strum.engine.query.Errands;
import dev.strum.engine.query.Places;
import dev.strum.engine.query.Query;
import dev.strum.engine.query.StoredQuery;
import dev.strum.engine.stream.Transactions;
import dev.strum.proto.CatchUp;
import dev.strum.proto.RunName;
import dev.strum.proto.TaskNotice;
import dev.strum.proto.TaskPlace;
import dev.strum.ring.Async;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.IntStream;

/** What the tasks of one epoch of one query share on a node. Any thread may use it. */
final class Run {
  final Workshop workshop;
  final RunName name;
  final Query query;
  final CatchUp catchUp;
  final Cues cues;
  final Errands errands;
  final Archive archive;
  final Transactions results;
  final Transactions rejects;

  private final Function<TaskNotice, CompletableFuture<?>> tellCoordinator;

  /** The most of their rows that sources may keep, as the coordinator last said. */
  volatile double keptShare = 1;

  private final AtomicBoolean failed = new AtomicBoolean();

  /** Ranks the news that was last sent: by checkpoint, and then by urgency. */
  private final AtomicLong noticed = new AtomicLong();

  Run(
      Workshop workshop,
      StoredQuery stored,
      RunName name,
      Function<TaskNotice, CompletableFuture<?>> tellCoordinator) {
    this.workshop = workshop;
    this.name = name;
    this.tellCoordinator = tellCoordinator;
    query = stored.query();
    catchUp = stored.record().getCatchUp();
    cues = new Cues(stored.record(), query.stages());
    errands = new Errands(workshop.site().host());
    archive =
        new Archive(
            new Journal(workshop.logs(), stored, name.getEpoch(), errands), workshop.workers());
    results = stored.writes(query.results(workshop.streams(), stored.uniqueName()));
    rejects = stored.writes(query.rejects(workshop.streams(), stored.uniqueName()));
  }

  /**
   * Lets the coordinator know that a checkpoint would have something to save. Cheap to repeat.
   *
   * @param urgent whether somebody may be waiting for it
   */
  void want(long checkpoint, boolean urgent) {
    long rank = 2 * checkpoint + (urgent ? 1 : 0);
    if (rank > noticed.get() && rank > noticed.getAndAccumulate(rank, Math::max)) {
      send(TaskNotice.newBuilder().setCheckpoint(checkpoint).setUrgent(urgent));
    }
  }

  /** Lets the coordinator know that a checkpoint would cover the last of a source's backlog. */
  void caughtUp(long checkpoint) {
    send(TaskNotice.newBuilder().setCheckpoint(checkpoint).setCaughtUp(true));
  }

  /** Tells the node's agent, on the host's thread, which of these tasks are here. */
  void countAsRunning(List<TaskPlace> places) {
    long self = workshop.site().self().id().bits();
    List<Cost> costs = Costs.ofBatch(query.stages(), Places.layout(places));
    List<Cost> here =
        IntStream.range(0, places.size())
            .filter(task -> places.get(task).getNode().getId() == self)
            .mapToObj(costs::get)
            .toList();
    if (!cues.isUnderstudy()) {
      workshop.dispatcher().agent().run(name.getQuery(), here);
    }
  }

  /** Has the coordinator begin a new epoch if this work fails. */
  void dependOn(CompletableFuture<?> work) {
    var unused =
        work.whenComplete(
            (done, failure) -> {
              if (failure != null && !failed.getAndSet(true)) {
                send(TaskNotice.newBuilder().setFailure(Async.describe(failure)));
              }
            });
  }

  private void send(TaskNotice.Builder builder) {
    TaskNotice notice = builder.setRun(name).build();
    var unused = errands.insist(() -> tellCoordinator.apply(notice));
  }
}
