package dev.strum.node.http;

import io.vertx.core.json.JsonObject;
import java.util.concurrent.CompletableFuture;

/** What operators can ask of a ring. Nothing blocks, and a refusal is a {@code UserException}. */
public interface Operations {
  /** Answers within a few seconds, whatever state the ring is in. */
  CompletableFuture<JsonObject> status();

  /** Has a live node hand over its arcs, leave for good, and stop. */
  CompletableFuture<Void> retire(String name);

  /** Frees the name of a dead node, which is then no longer listed. */
  CompletableFuture<Void> forget(String name);

  /** Brings back the arcs that have lost their majority for good. */
  CompletableFuture<JsonObject> recover(boolean emptyLostArcs);
}
