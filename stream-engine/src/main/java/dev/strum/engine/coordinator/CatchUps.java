package dev.strum.engine.coordinator;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.strum.engine.plan.Stage;
import dev.strum.engine.plan.Table;
import dev.strum.engine.query.Audience;
import dev.strum.engine.query.Bulletins;
import dev.strum.engine.query.Query;
import dev.strum.engine.query.StoredQuery;
import dev.strum.engine.stream.Position;
import dev.strum.engine.stream.StreamOptions;
import dev.strum.engine.worker.Workshop;
import dev.strum.proto.CatchUp;
import dev.strum.proto.QueryRecord;
import dev.strum.proto.TaskState;
import dev.strum.ring.Async;
import dev.strum.ring.catalog.Catalog;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Finds out what a new query has to catch up on before its results are news. */
final class CatchUps {
  /** A stream's ends, and whether its own query was still catching up when they were taken. */
  private record Extent(List<Position> ends, boolean isGrowing) {}

  private CatchUps() {}

  /** Adds the history to a record that has its origin, unless there is none. */
  static CompletableFuture<?> describe(Query query, Workshop workshop, QueryRecord.Builder record) {
    if (!Bulletins.isPublished(query) || workshop.audience().equals(Audience.NONE)) {
      return CompletableFuture.allOf();
    }
    Map<Table, CompletableFuture<Extent>> extents = new HashMap<>();
    for (Table stream : query.streamsRead()) {
      extents.computeIfAbsent(stream, same -> measure(stream, query, workshop));
    }
    return Async.whenAll(extents.values()).thenRun(() -> addTo(record, query, extents));
  }

  private static void addTo(
      QueryRecord.Builder record, Query query, Map<Table, CompletableFuture<Extent>> extents) {
    CatchUp.Builder history = CatchUp.newBuilder();
    Map<Integer, Integer> tasksSeen = new HashMap<>();
    boolean isEmpty = true;
    for (TaskState start : record.getOrigin().getTasksList()) {
      if (query.stages().get(start.getStage()).origin() instanceof Stage.Read read) {
        CompletableFuture<Extent> measured = extents.get(read.scan().table());
        if (measured == null) {
          isEmpty = false;
          continue;
        }
        Extent extent = measured.join();
        int partition = tasksSeen.merge(start.getStage(), 1, Integer::sum) - 1;
        Position end =
            extent.ends.isEmpty()
                ? new Position(start.getPosition(), start.getInputWatermark())
                : extent.ends.get(partition);
        isEmpty &= end.offset() <= start.getPosition() && !extent.isGrowing;
        history
            .addEndsBuilder()
            .setTask(start.getTask())
            .setPosition(end.offset())
            .setWatermark(end.watermark())
            .setGrowing(extent.isGrowing);
      }
    }
    if (!isEmpty) {
      record.setCatchUp(history);
    }
  }

  /** No ends stand for those at which the query starts. */
  private static CompletableFuture<Extent> measure(Table stream, Query query, Workshop workshop) {
    CompletableFuture<List<Position>> newest =
        query.startsNow() && !stream.isReference()
            ? completedFuture(List.of())
            : workshop.streams().newest(stream);
    return newest.thenCompose(
        ends ->
            isCatchingUp(stream, workshop.site().catalog())
                .thenApply(isGrowing -> new Extent(ends, isGrowing)));
  }

  private static CompletableFuture<Boolean> isCatchingUp(Table stream, Catalog catalog) {
    String owner = StreamOptions.of(stream).owner().orElse(null);
    if (owner == null || stream.streamId().orElseThrow() < 0) {
      return completedFuture(false);
    }
    return catalog
        .get(StoredQuery.key(owner))
        .thenCombine(
            new Bulletins(catalog).find(stream, 0),
            (entry, bulletin) ->
                bulletin.isEmpty()
                    && entry
                        .filter(found -> StoredQuery.from(found).record().hasCatchUp())
                        .isPresent());
  }
}
