package dev.strum.node.backup;

import static java.util.stream.Collectors.toMap;

import dev.strum.engine.checkpoint.Journal;
import dev.strum.engine.query.Bulletins;
import dev.strum.engine.session.lasting.Claims;
import dev.strum.log.LogId;
import dev.strum.log.replication.Custody.Extent;
import dev.strum.node.door.BusyException;
import dev.strum.ring.Async;
import dev.strum.ring.catalog.Catalog;
import dev.strum.ring.catalog.Entry;
import dev.strum.ring.catalog.Key;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * A ring as a crash of all its nodes might have left it: entries of the catalog, and a stretch of
 * each log that they name.
 *
 * <p>The ends of the other logs are taken while no query commits. Each input then reaches at least
 * as far as its readers' checkpoints, and each result has all the rows of its writers' checkpoints
 * and has settled no later one. The journals are paused for that, but only a second look at them
 * proves it, so no clock is trusted.
 *
 * @param entries in the order in which to restore them
 * @param logs the journals first, since they are trimmed soonest
 */
record Cut(List<Entry> entries, Map<LogId, Extent> logs) {
  private static final int MAX_TRIES = 8;

  /** For the first try. Each later one may take this much longer. */
  private static final Duration PAUSE = Duration.ofSeconds(2);

  private static final String USERS = "user";

  /** Blocks. The logs are held when it returns. */
  static Cut take(Catalog catalog, Holds holds) {
    for (int tries = 1; tries <= MAX_TRIES; tries++) {
      Optional<Cut> cut = attempt(catalog, holds, PAUSE.multipliedBy(tries));
      if (cut.isPresent()) {
        return cut.get();
      }
    }
    throw new BusyException("streams or queries were being changed at each try to begin a backup");
  }

  long count(Subject subject) {
    return entries.stream().filter(entry -> Subject.of(entry).orElse(null) == subject).count();
  }

  private static Optional<Cut> attempt(Catalog catalog, Holds holds, Duration pause) {
    List<Entry> entries = new ArrayList<>();
    for (String namespace : Async.await(catalog.namespaces(USERS))) {
      entries.addAll(list(catalog, namespace));
    }
    List<Entry> before = subjects(catalog);
    List<LogId> journals = logsOf(before, Journal::isOne);
    List<LogId> others = logsOf(before, Predicate.not(Journal::isOne));

    Map<LogId, Extent> paused = holds.take(journals, pause);
    // A bulletin is about places in a result, so it is read before that result's end.
    entries.addAll(list(catalog, Bulletins.NAMESPACE));
    entries.addAll(list(catalog, Claims.NAMESPACE));
    Map<LogId, Extent> logs = new LinkedHashMap<>(paused);
    logs.putAll(holds.take(others, Duration.ZERO));
    // These have revisions no lower than any epoch in the logs.
    List<Entry> after = subjects(catalog);
    Map<LogId, Extent> resumed = holds.take(journals, Duration.ZERO);

    entries.addAll(after);
    return resumed.equals(paused) && essences(before).equals(essences(after))
        ? Optional.of(new Cut(entries, logs))
        : Optional.empty();
  }

  private static List<Entry> subjects(Catalog catalog) {
    List<Entry> kept = new ArrayList<>();
    for (Subject subject : Subject.values()) {
      list(catalog, subject.namespace).stream().filter(subject::isKept).forEach(kept::add);
    }
    return kept;
  }

  private static List<Entry> list(Catalog catalog, String namespace) {
    return Async.await(catalog.list(namespace)).entries();
  }

  private static List<LogId> logsOf(List<Entry> subjects, Predicate<LogId> isWanted) {
    return subjects.stream()
        .flatMap(entry -> Subject.of(entry).orElseThrow().logs(entry).stream())
        .filter(isWanted)
        .toList();
  }

  private static Map<Key, Object> essences(List<Entry> subjects) {
    return subjects.stream()
        .collect(toMap(Entry::key, entry -> Subject.of(entry).orElseThrow().essence(entry)));
  }
}
