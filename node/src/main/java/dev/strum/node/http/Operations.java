package dev.strum.node.http;

import io.vertx.core.json.JsonObject;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** What operators can ask of a ring. Nothing blocks, and a refusal is a {@code UserException}. */
public interface Operations {
  /** The longest that {@link #retire} takes. */
  Duration RETIREMENT_LIMIT = Duration.ofHours(1);

  /** Answers within a few seconds, whatever state the ring is in. */
  CompletableFuture<JsonObject> status();

  /** Has a live node hand over its logs and arcs, leave for good, and stop. */
  CompletableFuture<Void> retire(String name);

  /** Frees the name of a dead node, which is then no longer listed. */
  CompletableFuture<Void> forget(String name);

  /** Brings back the arcs that have lost their majority for good. */
  CompletableFuture<JsonObject> recover(boolean emptyLostArcs);
}
