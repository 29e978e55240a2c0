package dev.strum.pubsub.session;

import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * A session's subscriptions, which fill its queue, and the keeping of its {@link Ledger}. Use it on
 * the client's thread. Futures complete on any.
 */
interface Feed {
  CompletableFuture<Void> DONE = CompletableFuture.completedFuture(null);

  /** By name. */
  Map<String, Request> subscriptions();

  /** Begins to fill the queue. */
  void start();

  /** Completes once the subscription holds throughout the ring. */
  CompletableFuture<Void> add(Request request);

  CompletableFuture<Void> remove(String name);

  /**
   * Completes once the ledger, as it is now, would outlast the node, if the session is to. Saves
   * complete in the order of their calls.
   */
  CompletableFuture<Void> save();

  /** Tells that messages may have been sent or acknowledged. */
  void onProgress();

  /** Keeps the session for so many seconds, unsigned. */
  CompletableFuture<Void> close(int expirySeconds);
}
