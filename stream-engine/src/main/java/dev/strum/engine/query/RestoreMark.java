package dev.strum.engine.query;

import dev.strum.proto.Messages;
import dev.strum.proto.NewerFormatException;
import dev.strum.proto.RestoreRecord;
import dev.strum.ring.catalog.Catalog;
import dev.strum.ring.catalog.Entry;
import dev.strum.ring.catalog.Key;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * How far a ring has been restored from a backup. Until that is done it may have journals whose
 * queries are yet to come. Any thread may call.
 */
public record RestoreMark(Catalog catalog) {
  private static final Key KEY = new Key("restore", "backup");
  private static final int FORMAT_VERSION = 1;

  public CompletableFuture<Optional<RestoreRecord>> find() {
    return catalog.get(KEY).thenApply(entry -> entry.map(RestoreMark::decode));
  }

  public CompletableFuture<Boolean> isUnfinished() {
    return find()
        .thenApply(
            found -> found.filter(mark -> mark.getStage() != RestoreRecord.Stage.DONE).isPresent());
  }

  /** Gives the mark as it then is. It never goes back, and never passes to another backup. */
  public CompletableFuture<RestoreRecord> advance(long backup, RestoreRecord.Stage stage) {
    RestoreRecord next =
        RestoreRecord.newBuilder()
            .setFormatVersion(FORMAT_VERSION)
            .setBackup(backup)
            .setStage(stage)
            .build();
    return catalog.get(KEY).thenCompose(found -> advance(found, next));
  }

  private CompletableFuture<RestoreRecord> advance(Optional<Entry> found, RestoreRecord next) {
    return found
        .map(RestoreMark::decode)
        .filter(
            mark ->
                mark.getBackup() != next.getBackup()
                    || mark.getStageValue() >= next.getStageValue())
        .map(CompletableFuture::completedFuture)
        .orElseGet(
            () ->
                catalog
                    .compareAndSet(
                        KEY, found.map(Entry::revision).orElse(Catalog.ABSENT), next.toByteString())
                    .thenCompose(tried -> advance(next.getBackup(), next.getStage())));
  }

  private static RestoreRecord decode(Entry entry) {
    RestoreRecord mark = Messages.parse(RestoreRecord.parser(), entry.value());
    NewerFormatException.check(KEY, mark.getFormatVersion(), FORMAT_VERSION);
    return mark;
  }
}
