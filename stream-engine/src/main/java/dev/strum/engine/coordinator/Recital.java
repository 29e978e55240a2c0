package dev.strum.engine.coordinator;

import dev.strum.columns.Batch;
import dev.strum.columns.Watermarks;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Table;
import dev.strum.engine.query.Errands;
import dev.strum.engine.stream.PartitionSource;
import dev.strum.engine.stream.Position;
import dev.strum.engine.stream.Reading;
import dev.strum.engine.worker.Workshop;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads a stretch of a result's partition to its audience, a batch at a time, on the workers. */
@SuppressWarnings("FutureReturnValueIgnored") // Every failure goes to the outcome.
final class Recital {
  private final Workshop workshop;
  private final Errands errands;
  private final Table result;
  private final Position end;
  private final PartitionSource source;
  private final CompletableFuture<@Nullable Void> outcome = new CompletableFuture<>();
  private volatile CompletableFuture<@Nullable Void> news = new CompletableFuture<>();

  Recital(
      Workshop workshop, Errands errands, Table result, int partition, long from, Position end) {
    this.workshop = workshop;
    this.errands = errands;
    this.result = result;
    this.end = end;
    Plan.Scan scan =
        new Plan.Scan(result, IntStream.range(0, result.stored().size()).boxed().toList());
    source =
        workshop
            .streams()
            .follow(scan, partition, new Position(from, Watermarks.NONE), Reading.COMMITTED);
  }

  /**
   * Completes on the host's thread.
   *
   * @param progress is told there of each position reached, and says whether to go on
   */
  CompletableFuture<@Nullable Void> run(LongPredicate progress) {
    source.stopAt(end);
    source.start(() -> news.complete(null));
    step(progress);
    return outcome;
  }

  private void step(LongPredicate progress) {
    CompletableFuture.supplyAsync(this::publishNext, workshop.workers())
        .thenCompose(published -> published)
        .whenCompleteAsync(
            (published, failure) -> {
              if (failure == null
                  && !errands.isClosed()
                  && progress.test(source.position().offset())
                  && !isAtEnd()) {
                step(progress);
                return;
              }
              source.close();
              if (failure == null) {
                outcome.complete(null);
              } else {
                outcome.completeExceptionally(failure);
              }
            },
            workshop.site().host());
  }

  private CompletableFuture<?> publishNext() {
    news = new CompletableFuture<>();
    Batch rows = source.poll();
    if (rows != null) {
      return errands.insist(() -> workshop.audience().publish(result, rows));
    }
    return isAtEnd() ? CompletableFuture.allOf() : news;
  }

  private boolean isAtEnd() {
    return source.position().offset() >= end.offset() || source.watermark() == Watermarks.END;
  }
}
