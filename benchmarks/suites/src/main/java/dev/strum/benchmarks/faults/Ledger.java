package dev.strum.benchmarks.faults;

import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/** Makes the input, and knows which of it was acknowledged. Any thread may call. */
final class Ledger {
  private final BitSet acknowledged = new BitSet();
  private int nextId;

  synchronized List<Reading> issue(int count) {
    LocalDateTime now = LocalDateTime.now(ZoneOffset.UTC).truncatedTo(ChronoUnit.MILLIS);
    nextId += count;
    return IntStream.range(nextId - count, nextId).mapToObj(id -> Reading.of(id, now)).toList();
  }

  synchronized void acknowledge(List<Reading> rows) {
    rows.forEach(row -> acknowledged.set(row.id()));
  }

  /** All ids below it have been issued, and no other. */
  synchronized int nextId() {
    return nextId;
  }

  synchronized BitSet acknowledged() {
    return (BitSet) acknowledged.clone();
  }
}
