package dev.strum.engine.coordinator;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.stream.Collectors.toSet;

import dev.strum.engine.query.RestoreMark;
import dev.strum.engine.stream.access.Partition;
import dev.strum.engine.worker.Workshop;
import dev.strum.log.LogId;
import dev.strum.ring.Async;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Frees the logs of streams that are gone. A node that makes one while its stream is being dropped
 * takes it back, unless it crashes first. Only a restore makes logs before their definition.
 */
record StrayLogs(Workshop workshop) {
  CompletableFuture<?> free() {
    return workshop
        .logs()
        .list(Partition.LOG_KIND)
        .thenCompose(this::undefined)
        .thenCompose(this::unlessRestoring)
        .thenCompose(logs -> Async.whenAll(logs.stream().map(this::dropIfGone).toList()));
  }

  private CompletableFuture<List<LogId>> undefined(List<LogId> logs) {
    if (logs.isEmpty()) {
      return completedFuture(logs);
    }
    return workshop
        .streams()
        .list()
        .thenApply(
            streams -> {
              Set<LogId> defined =
                  streams.stream()
                      .flatMap(stream -> Partition.withRejects(stream).stream())
                      .map(Partition::log)
                      .collect(toSet());
              return logs.stream().filter(log -> !defined.contains(log)).toList();
            });
  }

  private CompletableFuture<List<LogId>> unlessRestoring(List<LogId> logs) {
    return logs.isEmpty()
        ? completedFuture(logs)
        : new RestoreMark(workshop.site().catalog())
            .isUnfinished()
            .thenApply(isRestoring -> isRestoring ? List.of() : logs);
  }

  /** A restore may have ended since the streams were listed. */
  private CompletableFuture<Void> dropIfGone(LogId log) {
    Partition partition = Partition.of(log);
    OptionalLong id = OptionalLong.of(partition.streamId());
    return workshop
        .streams()
        .find(partition.stream())
        .thenCompose(
            found ->
                found.filter(stream -> stream.streamId().equals(id)).isPresent()
                    ? completedFuture(null)
                    : workshop.logs().drop(log));
  }
}
