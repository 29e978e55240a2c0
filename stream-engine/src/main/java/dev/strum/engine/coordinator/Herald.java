package dev.strum.engine.coordinator;

import static java.util.concurrent.CompletableFuture.allOf;

import dev.strum.columns.Watermarks;
import dev.strum.engine.plan.Table;
import dev.strum.engine.query.Bulletins;
import dev.strum.engine.query.Errands;
import dev.strum.engine.query.Query;
import dev.strum.engine.query.StoredQuery;
import dev.strum.engine.stream.Position;
import dev.strum.engine.stream.StreamOptions;
import dev.strum.engine.worker.Workshop;
import dev.strum.proto.CatchUp;
import dev.strum.proto.Checkpoint;
import dev.strum.proto.TaskState;
import dev.strum.ring.Async;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Publishes a query's committed rows during one epoch, once it has caught up on its history. Use it
 * on the host's thread.
 */
final class Herald {
  private final Workshop workshop;
  private final Errands errands;
  private final Consumer<CompletableFuture<?>> dependOn;
  private final Table result;
  private final boolean hasTopic;
  private final Set<Integer> sourceTasks;

  /** By partition. That the first has a bulletin tells everybody that the history is over. */
  private final List<Crier> criers;

  private boolean isCatchingUp;
  private CompletableFuture<?> publishing = allOf();
  private boolean isPublishingDue;

  /** Takes a way to have the epoch end should some work fail. */
  Herald(
      Workshop workshop,
      StoredQuery stored,
      Query query,
      Errands errands,
      Consumer<CompletableFuture<?>> dependOn) {
    this.dependOn = dependOn;
    this.workshop = workshop;
    this.errands = errands;
    result = query.target();
    hasTopic = Bulletins.isPublished(query) && !stored.record().getIsUnderstudy();
    sourceTasks =
        stored.record().getCatchUp().getEndsList().stream()
            .map(CatchUp.End::getTask)
            .collect(Collectors.toUnmodifiableSet());
    criers =
        IntStream.range(0, StreamOptions.of(result).partitions())
            .mapToObj(partition -> new Crier(workshop, errands, result, partition))
            .toList();
    isCatchingUp = stored.record().hasCatchUp();
  }

  /** Takes up where the last epoch left off. */
  CompletableFuture<?> load() {
    return !hasTopic
        ? allOf()
        : Async.all(criers.stream().map(Crier::load).toList())
            .thenAccept(found -> isCatchingUp &= !found.get(0));
  }

  boolean isCatchingUp() {
    return isCatchingUp;
  }

  /** Runs a settlement, and then publishes its rows in its own time. */
  CompletableFuture<?> around(boolean mayHaveRows, Supplier<CompletableFuture<?>> settlement) {
    if (!mayHaveRows || !hasTopic || isCatchingUp) {
      return settlement.get();
    }
    return turn(workshop.audience().wants(result))
        .thenCompose(stored -> settlement.get())
        .thenRun(this::publishSoon);
  }

  /** Ends the history at a checkpoint that has just been settled, if it covers all of that. */
  CompletableFuture<?> review(Checkpoint settled) {
    if (!isCatchingUp || !hasCaughtUp(settled)) {
      return allOf();
    }
    return committedEnds()
        .thenCompose(
            ends ->
                forEach(criers.subList(1, criers.size()), crier -> crier.endHistory(ends))
                    .thenCompose(others -> criers.get(0).endHistory(ends)))
        .thenRun(() -> isCatchingUp = false);
  }

  /** Sees to all that has been settled. */
  void publishSoon() {
    if (!isPublishingDue && criers.stream().anyMatch(Crier::isOn)) {
      isPublishingDue = true;
      publishing =
          publishing
              .thenCompose(
                  before -> {
                    isPublishingDue = false;
                    return committedEnds();
                  })
              .thenCompose(ends -> forEach(criers, crier -> crier.publishTo(ends)));
      dependOn.accept(publishing);
    }
  }

  /** Completes once all that has been settled is published. */
  CompletableFuture<?> drained() {
    return publishing;
  }

  /**
   * A source that is too far ahead in event time cannot reach its end until another has had new
   * rows. What is left of its history is then no older than those.
   */
  private boolean hasCaughtUp(Checkpoint checkpoint) {
    List<TaskState> sources =
        checkpoint.getTasksList().stream()
            .filter(task -> sourceTasks.contains(task.getTask()))
            .filter(task -> task.getInputWatermark() != Watermarks.END)
            .toList();
    return sources.stream().allMatch(task -> task.getAtHistoryEnd() || task.getHeldBack())
        && (sources.isEmpty() || sources.stream().anyMatch(TaskState::getAtHistoryEnd));
  }

  /** The last epoch may have ended when it had turned only some. */
  private CompletableFuture<?> turn(boolean on) {
    List<Crier> unturned = criers.stream().filter(crier -> crier.isOn() != on).toList();
    return on && !unturned.isEmpty()
        ? committedEnds().thenCompose(ends -> forEach(unturned, crier -> crier.turnOn(ends)))
        : forEach(unturned, Crier::turnOff);
  }

  private CompletableFuture<List<Position>> committedEnds() {
    return errands.insist(() -> workshop.streams().newest(result));
  }

  private static CompletableFuture<?> forEach(
      List<Crier> criers, Function<Crier, CompletableFuture<?>> work) {
    return Async.whenAll(criers.stream().map(work).toList());
  }
}
