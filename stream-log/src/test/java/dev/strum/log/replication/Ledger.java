package dev.strum.log.replication;

import com.google.errorprone.annotations.FormatMethod;
import dev.strum.log.LogId;
import dev.strum.log.Primary;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;

/** All that any steward has been promised, and the promises that were broken. */
final class Ledger {
  private final Map<LogId, NavigableMap<Long, String>> records = new HashMap<>();
  private final Map<LogId, Long> starts = new HashMap<>();
  private final List<String> breaches = new ArrayList<>();
  private BiConsumer<LogId, Long> onAcknowledged = (log, offset) -> {};
  private int terms;

  void termBegan(Primary primary) {
    terms++;
    check(primary.durableEnd() == primary.end(), "%s began unsettled", primary.log());
    check(primary.start() <= start(primary.log()), "%s lost its oldest records", primary.log());
  }

  void durable(LogId log, long offset, String text) {
    String before = records(log).put(offset, text);
    check(
        before == null || before.equals(text),
        "%s at %s was %s, then %s",
        log,
        offset,
        before,
        text);
  }

  void acknowledged(LogId log, long offset, String text) {
    durable(log, offset, text);
    onAcknowledged.accept(log, offset);
  }

  void onAcknowledged(BiConsumer<LogId, Long> check) {
    onAcknowledged = check;
  }

  void trimmed(LogId log, long start) {
    starts.merge(log, start, Math::max);
  }

  long start(LogId log) {
    return starts.getOrDefault(log, 0L);
  }

  long end(LogId log) {
    return records(log).isEmpty() ? 0 : records(log).lastKey() + 1;
  }

  NavigableMap<Long, String> records(LogId log) {
    return records.computeIfAbsent(log, absent -> new TreeMap<>());
  }

  /** How many stewards have been made. */
  int terms() {
    return terms;
  }

  /** Does not throw, since it is called in the stages of futures. */
  @FormatMethod
  void check(boolean holds, String breach, Object... values) {
    if (!holds) {
      breaches.add(String.format(breach, values));
    }
  }

  boolean requireSound() {
    if (!breaches.isEmpty()) {
      throw new AssertionError("a promise was broken: " + breaches.get(0));
    }
    return true;
  }
}
