package dev.strum.pubsub.session;

import com.google.common.collect.Maps;
import dev.strum.pubsub.Broker;
import dev.strum.pubsub.Event;
import dev.strum.pubsub.RefusedException;
import dev.strum.pubsub.Subscriber;
import dev.strum.pubsub.Subscription;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** The feed of a session that ends with its connection. It stores nothing. */
final class LiveFeed implements Feed {
  private final Broker broker;
  private final Link link;
  private final Backlog.Queue queue;
  private final Map<String, Tap> taps = new LinkedHashMap<>();

  /** Only a message that needs a packet id takes one. */
  private final AtomicLong positions = new AtomicLong();

  LiveFeed(Broker broker, Link link, Backlog.Queue queue) {
    this.broker = broker;
    this.link = link;
    this.queue = queue;
  }

  @Override
  public Map<String, Request> subscriptions() {
    return Maps.transformValues(taps, tap -> tap.request);
  }

  @Override
  public void start() {}

  @Override
  public CompletableFuture<Void> add(Request request) {
    Tap old = taps.get(request.name());
    if (old != null && old.request.interest().equals(request.interest())) {
      old.request = request;
      return old.subscription.established();
    }
    try {
      Tap tap = new Tap(request, old);
      taps.put(request.name(), tap);
      CompletableFuture<Void> established = tap.subscription.established();
      // The old one keeps messages coming to this node meanwhile.
      return old == null
          ? established
          : established.whenComplete((done, failure) -> old.subscription.close());
    } catch (RefusedException refusal) {
      return CompletableFuture.failedFuture(refusal);
    }
  }

  @Override
  public CompletableFuture<Void> remove(String name) {
    Tap tap = taps.remove(name);
    if (tap != null) {
      tap.subscription.close();
    }
    return DONE;
  }

  @Override
  public CompletableFuture<Void> save() {
    return DONE;
  }

  @Override
  public void onProgress() {}

  @Override
  public CompletableFuture<Void> close(int expirySeconds) {
    taps.values().forEach(tap -> tap.subscription.close());
    return DONE;
  }

  private final class Tap implements Subscriber {
    private final Subscription subscription;
    private volatile Request request;

    Tap(Request request, @Nullable Tap old) {
      this.request = request;
      this.subscription =
          old == null
              ? broker.subscribe(request.interest(), this)
              : old.subscription.successor(request.interest(), this);
    }

    @Override
    public void missed(String cause) {
      if (request.options().getMaxQos() > 0) {
        link.client().execute(() -> link.dismiss(Client.Dismissal.RING_UNAVAILABLE, cause));
      }
    }

    @Override
    public void deliver(Event event) {
      var options = request.options();
      long position = event.qos() > 0 && options.getMaxQos() > 0 ? positions.getAndIncrement() : 0;
      queue.add(Delivery.of(event, options, position, false));
    }
  }
}
