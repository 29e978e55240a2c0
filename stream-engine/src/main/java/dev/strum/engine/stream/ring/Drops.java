package dev.strum.engine.stream.ring;

import dev.strum.engine.plan.PlanCodec;
import dev.strum.engine.plan.Table;
import dev.strum.engine.stream.access.Definitions;
import dev.strum.engine.stream.access.Partition;
import dev.strum.engine.stream.access.Partitions;
import dev.strum.ring.Async;
import dev.strum.ring.catalog.Key;
import dev.strum.ring.site.Site;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * Drops streams. That takes several writes to the catalog, so the intent is noted first, and a drop
 * that was cut short is finished by whichever node next looks.
 */
final class Drops {
  private static final String NAMESPACE = "dropping-streams";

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
                Async.all(Partition.withRejects(stream).stream().map(partitions::drop).toList()))
        .thenCompose(dropped -> site.catalog().delete(key(stream)))
        .thenAccept(finished -> {});
  }

  /** Finishes the drops that were cut short. */
  CompletableFuture<?> finishAll() {
    return site.catalog()
        .list(NAMESPACE)
        .thenComposeAsync(
            listing ->
                Async.all(
                    listing.entries().stream()
                        .map(noted -> finish(PlanCodec.decode(noted.value(), Table.class)))
                        .toList()),
            workers);
  }

  private static Key key(Table stream) {
    return new Key(NAMESPACE, Long.toString(stream.streamId().orElseThrow()));
  }
}
