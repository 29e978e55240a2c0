package dev.strum.node.backup;

import dev.strum.log.LogId;
import dev.strum.log.NoSuchLogException;
import dev.strum.log.replication.Custody;
import dev.strum.log.replication.Custody.Extent;
import dev.strum.ring.Async;
import java.time.Duration;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** The logs that one backup keeps from being trimmed. One thread uses it, and may be blocked. */
final class Holds implements AutoCloseable {
  private static final Duration RENEWAL = Custody.LEASE.dividedBy(4);

  private final Custody custody;
  private final long holder;
  private final Set<LogId> held = new HashSet<>();
  private long renewedNanos = System.nanoTime();

  Holds(Custody custody, long holder) {
    this.custody = custody;
    this.holder = holder;
  }

  /** Holds logs, and gives the extents of those that exist, in order. */
  Map<LogId, Extent> take(Collection<LogId> logs, Duration pause) {
    held.addAll(logs);
    Map<LogId, CompletableFuture<Optional<Extent>>> asked = new LinkedHashMap<>();
    logs.forEach(log -> asked.put(log, holdIfExists(log, pause)));
    Map<LogId, Extent> extents = new LinkedHashMap<>();
    asked.forEach((log, answer) -> Async.await(answer).ifPresent(found -> extents.put(log, found)));
    return extents;
  }

  void renewIfDue() {
    if (System.nanoTime() - renewedNanos > RENEWAL.toNanos()) {
      renewedNanos = System.nanoTime();
      held.forEach(log -> ignore(custody.hold(log, holder, Duration.ZERO)));
    }
  }

  void release(LogId log) {
    held.remove(log);
    ignore(custody.release(log, holder));
  }

  @Override
  public void close() {
    List.copyOf(held).forEach(this::release);
  }

  private CompletableFuture<Optional<Extent>> holdIfExists(LogId log, Duration pause) {
    return Async.catching(
        custody.hold(log, holder, pause).thenApply(Optional::of),
        NoSuchLogException.class,
        Optional.empty());
  }

  /** A hold that is left over lapses, and one that is lost shows when its records are read. */
  private static void ignore(CompletableFuture<?> outcome) {
    var unused = outcome;
  }
}
