package dev.strum.engine.coordinator;

import static com.google.common.base.Preconditions.checkState;

import com.google.protobuf.ByteString;
import dev.strum.columns.UserException;
import dev.strum.engine.plan.Table;
import dev.strum.engine.query.Errands;
import dev.strum.engine.query.Query;
import dev.strum.engine.query.StoredQuery;
import dev.strum.engine.worker.Workshop;
import dev.strum.proto.QueryEvent;
import dev.strum.proto.QueryRecord;
import dev.strum.ring.catalog.Catalog;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * A client's part in replacing a query: it enters the new version as the understudy, and waits to
 * hear what became of it. The coordinator does the rest, whether or not anybody waits.
 *
 * @param entry reads the query's entry, and fails if it has none
 */
record Audition(
    Workshop workshop,
    Query query,
    QueryRecord understudy,
    Supplier<CompletableFuture<StoredQuery>> entry) {
  private static final Duration PATIENCE = Duration.ofHours(1);

  /** The rest of an entry is for its tasks and events. */
  private static final int MAX_BYTES_OF_PLANS = Catalog.MAX_VALUE_BYTES / 2;

  CompletableFuture<Void> run() {
    return insist(() -> entry.get().thenComposeAsync(this::enter, workshop.workers()))
        .thenCompose(entered -> insist(() -> entry.get().thenAccept(this::checkTakenOver)));
  }

  /** Fails, to be tried again, if the entry has changed meanwhile. */
  private CompletableFuture<Void> enter(StoredQuery old) {
    if (isEntered(old) || verdict(old).isPresent()) {
      return CompletableFuture.allOf();
    }
    checkReplaceable(old);
    QueryRecord.Builder record = old.edit();
    old.understudy().ifPresent(earlier -> record.addRetired(earlier.record()));
    ByteString value = record.setUnderstudy(understudy).build().toByteString();
    return workshop
        .site()
        .catalog()
        .compareAndSet(old.key(), old.revision(), value)
        .thenAccept(outcome -> checkState(outcome.applied(), "its entry keeps changing"));
  }

  private void checkReplaceable(StoredQuery stored) {
    checkActive(stored);
    Query old = stored.query();
    if (!old.target().streamId().equals(query.target().streamId())) {
      throw refusal("it has been dropped meanwhile");
    }
    Versions versions = new Versions(old, query);
    if (old.target().isChangelog() && !versions.givesSameRows()) {
      throw refusal(
          "its result is updating, and a new version could not take back the old one's rows, so it may change only its options. Give it another name, or DROP this one first");
    }
    if (!versions.keepsState()) {
      versions.sharedOutsideTables().forEach(this::checkReadableAgain);
    }
    int bytes = stored.record().getDefinition().size() + understudy.getDefinition().size();
    if (bytes > MAX_BYTES_OF_PLANS) {
      throw new UserException(
          UserException.Category.LIMIT_EXCEEDED,
          "the two plans of %s take %d bytes, and may take %d"
              .formatted(query.name(), bytes, MAX_BYTES_OF_PLANS));
    }
  }

  /** An understudy cannot be stopped at the old version's place in a live table. */
  private void checkReadableAgain(Table table) {
    if (!workshop.connectors().apply(table).isBounded(table)) {
      throw refusal(
          "the new version would have to catch up, and its table %s cannot be read again. Copy that to a stream, and read the stream"
              .formatted(table.name()));
    }
  }

  private void checkTakenOver(StoredQuery stored) {
    Optional<QueryEvent> verdict = verdict(stored);
    if (verdict.isEmpty()) {
      checkActive(stored);
      checkState(
          !isEntered(stored),
          "the new version of %s is still catching up, and will take over once it has",
          query.name());
      throw refusal("another version has come first");
    }
    if (verdict.get().getKind() != QueryEvent.Kind.REPLACE) {
      throw refusal(verdict.get().getReason());
    }
  }

  private void checkActive(StoredQuery stored) {
    if (!stored.isActive()) {
      throw refusal(
          stored.record().getPhase() == QueryRecord.Phase.FINISHED
              ? "its inputs have ended, and so has its result. DROP it first"
              : "it is being dropped");
    }
  }

  private boolean isEntered(StoredQuery stored) {
    return stored.record().getUnderstudy().getId() == understudy.getId();
  }

  private Optional<QueryEvent> verdict(StoredQuery stored) {
    return History.eventOf(stored.record(), understudy.getId());
  }

  private UserException refusal(String cause) {
    return new UserException(
        UserException.Category.INVALID_QUERY,
        "query %s was not replaced: %s".formatted(query.name(), cause));
  }

  private CompletableFuture<Void> insist(Supplier<CompletableFuture<Void>> request) {
    return Errands.insistFor(workshop.site().host(), PATIENCE, request);
  }
}
