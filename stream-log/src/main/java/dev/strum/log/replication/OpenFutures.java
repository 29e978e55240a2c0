package dev.strum.log.replication;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Futures that may all have to fail at once. */
final class OpenFutures {
  private final Map<Long, CompletableFuture<?>> open = new LinkedHashMap<>();
  private long added;

  /** Returns what removes the future again. */
  Runnable add(CompletableFuture<?> future) {
    Long number = added++;
    open.put(number, future);
    return () -> open.remove(number);
  }

  int size() {
    return open.size();
  }

  void fail(Throwable cause) {
    List.copyOf(open.values()).forEach(future -> future.completeExceptionally(cause));
  }
}
