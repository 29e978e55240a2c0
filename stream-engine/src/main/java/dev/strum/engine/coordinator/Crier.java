package dev.strum.engine.coordinator;

import static java.util.concurrent.CompletableFuture.allOf;

import dev.strum.columns.UserException;
import dev.strum.engine.plan.Table;
import dev.strum.engine.query.Bulletins;
import dev.strum.engine.query.Errands;
import dev.strum.engine.stream.Position;
import dev.strum.engine.worker.Workshop;
import dev.strum.proto.Bulletin;
import dev.strum.ring.Async;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Publishes one partition of a query's result, and keeps its bulletin. Its methods take the
 * committed ends of all partitions. Use it on the host's thread.
 *
 * <p>Where the first row to publish will be is stored before that row is committed, and progress is
 * stored only after it is made. A successor therefore misses no row, though it may repeat some.
 */
final class Crier {
  /** Between writes of progress, and so about the most that a successor repeats. */
  private static final Duration STORE_INTERVAL = Duration.ofSeconds(1);

  private final Workshop workshop;
  private final Errands errands;
  private final Bulletins bulletins;
  private final Table result;
  private final int partition;
  private final Bulletin.Builder bulletin = Bulletin.newBuilder();
  private CompletableFuture<?> storing = allOf();
  private boolean isResting;
  private long storedTo;

  Crier(Workshop workshop, Errands errands, Table result, int partition) {
    this.workshop = workshop;
    this.errands = errands;
    this.result = result;
    this.partition = partition;
    bulletins = new Bulletins(workshop.site().catalog());
  }

  /** Takes up the stored bulletin, and tells whether there was one. */
  CompletableFuture<Boolean> load() {
    return errands
        .insist(() -> bulletins.find(result, partition))
        .thenApply(found -> found.map(bulletin::mergeFrom).isPresent());
  }

  boolean isOn() {
    return bulletin.hasPublishedTo();
  }

  CompletableFuture<?> endHistory(List<Position> ends) {
    Position end = ends.get(partition);
    bulletin.setLiveFrom(end.offset()).setLiveWatermark(end.watermark());
    return store();
  }

  CompletableFuture<?> turnOn(List<Position> ends) {
    bulletin.setPublishedTo(ends.get(partition).offset());
    return store();
  }

  CompletableFuture<?> turnOff() {
    bulletin.clearPublishedTo();
    return store();
  }

  /** Rows that retention has taken meanwhile are passed over. */
  CompletableFuture<?> publishTo(List<Position> ends) {
    Position end = ends.get(partition);
    if (!isOn() || bulletin.getPublishedTo() >= end.offset()) {
      return allOf();
    }
    return new Recital(workshop, errands, result, partition, bulletin.getPublishedTo(), end)
        .run(this::advance)
        .exceptionallyCompose(
            failure ->
                Async.cause(failure) instanceof UserException
                    ? CompletableFuture.runAsync(
                        () -> advance(end.offset()), workshop.site().host())
                    : CompletableFuture.failedFuture(failure));
  }

  /** Tells whether to go on. */
  private boolean advance(long position) {
    if (!isOn() || bulletin.getPublishedTo() > position) {
      return false;
    }
    bulletin.setPublishedTo(position);
    storeProgress();
    return true;
  }

  private void storeProgress() {
    if (!isResting && bulletin.getPublishedTo() != storedTo) {
      isResting = true;
      Runnable wake =
          () -> {
            isResting = false;
            storeProgress();
          };
      var unused = store().thenRun(() -> errands.after(STORE_INTERVAL, wake));
    }
  }

  /** One write at a time, so that the last to be asked for stands. */
  private CompletableFuture<?> store() {
    Bulletin state = bulletin.build();
    storedTo = state.getPublishedTo();
    storing =
        storing.thenCompose(
            before -> errands.insist(() -> bulletins.put(result, partition, state)));
    return storing;
  }
}
