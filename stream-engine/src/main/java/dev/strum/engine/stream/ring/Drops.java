package dev.strum.engine.stream.ring;

import dev.strum.engine.plan.PlanCodec;
import dev.strum.engine.plan.Table;
import dev.strum.engine.stream.access.Definitions;
import dev.strum.engine.stream.access.Partition;
import dev.strum.engine.stream.access.Partitions;
import dev.strum.engine.stream.access.RejectsTable;
import dev.strum.ring.Async;
import dev.strum.ring.catalog.Key;
import dev.strum.ring.site.Site;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.Stream;

/**
 * Drops streams. That takes several writes to the catalog, so the intent is noted first, and a drop
 * that was cut short is finished by whichever node next looks.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A sweep that fails is followed by another.
final class Drops {
  private static final String NAMESPACE = "dropping-streams";
  private static final Duration FIRST_SWEEP = Duration.ofSeconds(20);
  private static final Duration SWEEP_INTERVAL = Duration.ofMinutes(10);

  private final Site site;
  private final Definitions definitions;
  private final Partitions partitions;
  private final Executor workers;

  Drops(Site site, Definitions definitions, Partitions partitions, Executor workers) {
    this.site = site;
    this.definitions = definitions;
    this.partitions = partitions;
    this.workers = workers;
  }

  void start() {
    sweepAfter(FIRST_SWEEP);
  }

  CompletableFuture<Void> drop(Table stream) {
    return site.catalog()
        .put(key(stream), PlanCodec.encode(stream))
        .thenCompose(noted -> finish(stream));
  }

  private CompletableFuture<Void> finish(Table stream) {
    return definitions
        .delete(stream)
        .thenCompose(
            deleted ->
                Async.all(
                    Stream.of(stream, RejectsTable.of(stream))
                        .flatMap(each -> Partition.allOf(each).stream())
                        .map(partitions::drop)
                        .toList()))
        .thenCompose(dropped -> site.catalog().delete(key(stream)))
        .thenAccept(finished -> {});
  }

  private void sweepAfter(Duration delay) {
    Async.after(site.host(), delay)
        .thenCompose(due -> site.catalog().list(NAMESPACE))
        .thenAcceptAsync(
            listing ->
                listing
                    .entries()
                    .forEach(noted -> finish(PlanCodec.decode(noted.value(), Table.class))),
            workers)
        .whenComplete((swept, failure) -> sweepAfter(SWEEP_INTERVAL));
  }

  private static Key key(Table stream) {
    return new Key(NAMESPACE, Long.toString(stream.streamId().orElseThrow()));
  }
}
