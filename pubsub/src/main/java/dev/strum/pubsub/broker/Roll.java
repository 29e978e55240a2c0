package dev.strum.pubsub.broker;

import dev.strum.pubsub.Interest;
import dev.strum.pubsub.RefusedException;
import dev.strum.pubsub.Subscriber;
import dev.strum.pubsub.Subscription;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** Counts a node's live subscriptions, whatever door they came by. Any thread may call. */
final class Roll {
  private final AtomicLong held = new AtomicLong();

  /** Makes a subscription, or throws a {@link RefusedException} if the node has too many. */
  Subscription enrol(Interest interest, Supplier<Subscription> subscribe) {
    int weight = interest.weight();
    try {
      if (held.addAndGet(weight) > Interest.MAX_HELD) {
        throw new RefusedException(
            "this node has reached its limit of %d subscriptions".formatted(Interest.MAX_HELD));
      }
      return counted(subscribe.get(), new AtomicInteger(weight));
    } catch (RuntimeException refusal) {
      held.addAndGet(-weight);
      throw refusal;
    }
  }

  private Subscription counted(Subscription subscription, AtomicInteger weight) {
    return new Subscription() {
      @Override
      public CompletableFuture<Void> established() {
        return subscription.established();
      }

      @Override
      public Subscription successor(Interest interest, Subscriber subscriber) {
        return enrol(interest, () -> subscription.successor(interest, subscriber));
      }

      @Override
      public void close() {
        held.addAndGet(-weight.getAndSet(0));
        subscription.close();
      }
    };
  }
}
