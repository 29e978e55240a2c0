package dev.strum.engine.coordinator;

import dev.strum.engine.checkpoint.Journal;
import dev.strum.engine.query.Errands;
import dev.strum.engine.query.RestoreMark;
import dev.strum.engine.query.StoredQuery;
import dev.strum.engine.worker.Workshop;
import dev.strum.log.LogId;
import dev.strum.ring.catalog.Mirror;
import dev.strum.ring.site.Site;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * Frees the journals and roles of queries that are gone, which a crash or a deposed coordinator may
 * leave behind. Both are made only after their query's entry, under a name that is never used
 * again, so one that has no entry has no use for good, unless it is being restored. Use it on the
 * host's thread.
 */
final class Sweeper {
  /** As a rule, their owners have freed them by then, and a sweep asks the catalog nothing. */
  private static final Duration DELAY = Duration.ofSeconds(5);

  private final Workshop workshop;
  private final Site site;
  private final Mirror<StoredQuery> queries;
  private final Errands errands;
  private boolean isDue;

  Sweeper(Workshop workshop, Mirror<StoredQuery> queries) {
    this.workshop = workshop;
    this.queries = queries;
    site = workshop.site();
    errands = new Errands(site.host());
    errands.after(DELAY, this::sweepStreams);
  }

  /** On a large ring, a query's journals and role are seldom near the nodes that see it go. */
  void sweepAfter(StoredQuery gone) {
    if (queries.knowsAll()) {
      sweepSoon();
      return;
    }
    errands.after(
        DELAY,
        () -> {
          gone.versions().forEach(version -> sweepJournal(Journal.logOf(version)));
          sweepRole(Offices.ROLE_PREFIX + gone.uniqueName());
        });
  }

  /** Looks at all in this node's vicinity. */
  void sweepSoon() {
    if (!isDue) {
      isDue = true;
      errands.after(DELAY, this::sweep);
    }
  }

  /** Once for each start, since only a crash leaves any. */
  private void sweepStreams() {
    var unused = errands.insist(new StrayLogs(workshop)::free);
  }

  private void sweep() {
    isDue = false;
    var unusedJournals =
        errands
            .insist(() -> Journal.list(workshop.logs()))
            .thenCompose(this::unlessRestoring)
            .thenAccept(journals -> journals.forEach(this::sweepJournal));
    var unusedRoles =
        site.elections().recorded().thenAccept(roles -> roles.forEach(this::sweepRole));
  }

  /** A restore is marked before its first journal is made, and until its last entry is. */
  private CompletableFuture<List<LogId>> unlessRestoring(List<LogId> journals) {
    return journals.stream().allMatch(journal -> isKnown(journal.name()))
        ? CompletableFuture.completedFuture(List.of())
        : errands
            .insist(new RestoreMark(site.catalog())::isUnfinished)
            .thenApply(isRestoring -> isRestoring ? List.of() : journals);
  }

  private void sweepJournal(LogId journal) {
    ifGone(
        journal.name(),
        () -> {
          var unused = errands.insist(() -> workshop.logs().drop(journal));
        });
  }

  private void sweepRole(String role) {
    if (role.startsWith(Offices.ROLE_PREFIX)) {
      ifGone(role.substring(Offices.ROLE_PREFIX.length()), () -> site.elections().abolish(role));
    }
  }

  /** The mirror may not have heard of a new query, so the catalog has the last word. */
  private void ifGone(String uniqueName, Runnable free) {
    var key = StoredQuery.keyOfUnique(uniqueName);
    if (!isKnown(uniqueName)) {
      var unused =
          errands
              .insist(() -> site.catalog().get(key))
              .thenAccept(
                  entry -> {
                    if (!isThe(uniqueName, entry.map(StoredQuery::from))) {
                      free.run();
                    }
                  });
    }
  }

  private boolean isKnown(String uniqueName) {
    return isThe(uniqueName, queries.get(StoredQuery.keyOfUnique(uniqueName).name()));
  }

  private static boolean isThe(String uniqueName, Optional<StoredQuery> found) {
    return found.stream()
        .flatMap(query -> query.versions().stream())
        .anyMatch(version -> version.uniqueName().equals(uniqueName));
  }
}
