package dev.strum.log.replication;

import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/** Futures that each wait for a rising number to reach a mark. They complete in order. */
final class Waiters {
  private final NavigableMap<Long, List<CompletableFuture<Void>>> byMark = new TreeMap<>();

  CompletableFuture<Void> add(long mark) {
    var reached = new CompletableFuture<Void>();
    byMark.computeIfAbsent(mark, absent -> new ArrayList<>(1)).add(reached);
    return reached;
  }

  boolean isEmpty() {
    return byMark.isEmpty();
  }

  void release(long reached) {
    while (!byMark.isEmpty() && byMark.firstKey() <= reached) {
      byMark.pollFirstEntry().getValue().forEach(waiter -> waiter.complete(null));
    }
  }

  void fail(Throwable cause) {
    while (!byMark.isEmpty()) {
      byMark.pollFirstEntry().getValue().forEach(waiter -> waiter.completeExceptionally(cause));
    }
  }
}
