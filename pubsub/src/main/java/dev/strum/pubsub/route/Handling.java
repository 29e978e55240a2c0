package dev.strum.pubsub.route;

import com.google.common.collect.Sets;
import dev.strum.pubsub.Event;
import dev.strum.pubsub.content.Fields;
import dev.strum.ring.Async;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One thread's way through some events: the current one, and what all must wait for. */
public final class Handling {
  public static final CompletableFuture<Void> DONE = CompletableFuture.completedFuture(null);

  private Event event;
  private @Nullable Fields fields;
  private @Nullable Cargo cargo;
  private CompletableFuture<Void> first = DONE;
  private @Nullable List<CompletableFuture<Void>> all;
  private Set<CompletableFuture<Void>> seen = Set.of();

  public Handling(Event event) {
    this.event = event;
  }

  public void moveTo(Event next) {
    event = next;
    fields = null;
    cargo = null;
  }

  public Event event() {
    return event;
  }

  /** Shared by all conditions, so that a payload is parsed once. */
  public Fields fields() {
    if (fields == null) {
      fields = Fields.of(event.topic(), event.payload());
    }
    return fields;
  }

  /** Shared by all outboxes. */
  public Cargo cargo() {
    if (cargo == null) {
      cargo = new Cargo(event.weightBytes(), event.qos() > 0);
    }
    return cargo;
  }

  /** Adds to the outcome. Many events may give the same future, which is kept once. */
  public void await(CompletableFuture<Void> future) {
    if (first == future || (future.isDone() && !future.isCompletedExceptionally())) {
      return;
    }
    if (first == DONE) {
      first = future;
      return;
    }
    if (all == null) {
      all = new ArrayList<>(List.of(first));
      seen = Sets.newIdentityHashSet();
    }
    if (seen.add(future)) {
      all.add(future);
    }
  }

  /** The caller's own, unless it is {@link #DONE}, so that to cancel it harms nobody else. */
  public CompletableFuture<Void> outcome() {
    if (all != null) {
      return Async.whenAll(all);
    }
    return first == DONE ? DONE : first.copy();
  }
}
