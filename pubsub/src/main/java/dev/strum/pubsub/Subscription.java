package dev.strum.pubsub;

import java.util.concurrent.CompletableFuture;

/** A live subscription. */
public interface Subscription extends AutoCloseable {
  /**
   * Completes once an event that is then published on any node will be delivered, or else reported
   * as {@linkplain Subscriber#missed missed} if it was acknowledged. It fails if that takes over
   * {@link Broker#PATIENCE}, though the subscription goes on trying until it is closed.
   */
  CompletableFuture<Void> established();

  /**
   * Subscribes to the same filter in this one's stead. Close this one once that is established, and
   * an event that both want is delivered once. Shared groups that differ do each get their copy.
   *
   * @throws RefusedException as {@link Broker#subscribe} does
   */
  Subscription successor(Interest interest, Subscriber subscriber);

  /** Ends it. A delivery that another thread has begun may still arrive. */
  @Override
  void close();
}
