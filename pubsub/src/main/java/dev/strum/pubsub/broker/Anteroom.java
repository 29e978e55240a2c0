package dev.strum.pubsub.broker;

import static dev.strum.pubsub.route.Handling.DONE;

import dev.strum.pubsub.Event;
import dev.strum.pubsub.RefusedException;
import dev.strum.pubsub.relay.Outboxes;
import dev.strum.pubsub.relay.Post;
import dev.strum.ring.Outcomes;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Holds a node's first events, in order, until it knows the directory. Any thread may call. */
final class Anteroom {

  private record Held(Event event, CompletableFuture<Void> outcome) {}

  private final Post post;
  private final Function<Event, CompletableFuture<Void>> forwarder;
  private final Deque<Held> events = new ArrayDeque<>();
  private final CompletableFuture<Void> opened = new CompletableFuture<>();

  private volatile boolean isOpen;
  private long bytes;

  Anteroom(Post post, Function<Event, CompletableFuture<Void>> forwarder) {
    this.post = post;
    this.forwarder = forwarder;
  }

  boolean isOpen() {
    return isOpen;
  }

  CompletableFuture<Void> opened() {
    return opened;
  }

  /** Gives the outcome of the event's forwarding, which happens at once if it has opened. */
  CompletableFuture<Void> admit(Event event) {
    synchronized (this) {
      if (!isOpen) {
        return hold(event);
      }
    }
    return forwarder.apply(event);
  }

  /** On the carrier. */
  void open() {
    for (Held held = next(); held != null; held = next()) {
      CompletableFuture<Void> outcome = held.outcome;
      Outcomes.on(
          post.carrier(),
          forwarder.apply(held.event),
          outcome::complete,
          outcome::completeExceptionally);
    }
    opened.complete(null);
  }

  private CompletableFuture<Void> hold(Event event) {
    if (bytes > Outboxes.MAX_BYTES) {
      return event.qos() == 0
          ? DONE
          : CompletableFuture.failedFuture(
              new RefusedException("too many events are waiting for the catalog"));
    }
    var held = new Held(event, new CompletableFuture<>());
    events.addLast(held);
    bytes += event.weightBytes();
    if (event.qos() == 0 && bytes <= Outboxes.HIGH_WATER_BYTES) {
      return DONE;
    }
    CompletableFuture<Void> outcome = post.awaitCatalog(held.outcome);
    return event.qos() == 0 ? outcome.exceptionally(overdue -> null) : outcome;
  }

  private synchronized @Nullable Held next() {
    isOpen = events.isEmpty();
    return events.pollFirst();
  }
}
