package dev.strum.pubsub.session;

import com.google.common.collect.Iterables;
import dev.strum.pubsub.Broker;
import dev.strum.pubsub.Event;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Fills a queue with the retained messages of new subscriptions, as fast as it drains. */
final class RetainedSearch {
  /** The search waits for the client while so much is queued. */
  private static final int ENOUGH_BYTES = 2 << 20;

  private record Wanted(Request request, boolean isRepeat) {}

  private final Broker broker;
  private final Link link;
  private final Backlog.Queue queue;
  private final Runnable onChange;

  /** By name, in line behind the current one. */
  private final Map<String, Wanted> wanted = new LinkedHashMap<>();

  private @Nullable Wanted current;

  /** Whether the current search's subscription has ended, so that what it finds is dropped. */
  private boolean isAbandoned;

  /** Incomplete while the search waits. */
  private CompletableFuture<Void> room = new CompletableFuture<>();

  private boolean isWaiting;

  /** The callback runs on the client's thread whenever the search ends or begins to wait. */
  RetainedSearch(Broker broker, Link link, Backlog.Queue queue, Runnable onChange) {
    this.broker = broker;
    this.link = link;
    this.queue = queue;
    this.onChange = onChange;
  }

  /** It takes the place of one of its name that is still in line, so the line is bounded. */
  void add(Request request, boolean isRepeat) {
    wanted.put(request.name(), new Wanted(request, isRepeat));
    if (current == null) {
      searchNext();
    }
  }

  /** Queues no more for a subscription. */
  void remove(String name) {
    wanted.remove(name);
    isAbandoned |= current != null && current.request.name().equals(name);
  }

  /** Whether it is waiting for the ring, and not for the client. */
  boolean isFetching() {
    return current != null && !isWaiting;
  }

  /** Whether all that was wanted has left the queue. */
  boolean isFinished() {
    return current == null && queue.isDrained();
  }

  void onProgress() {
    if (isWaiting && queue.bytes() < ENOUGH_BYTES) {
      isWaiting = false;
      room.complete(null);
    }
  }

  void close() {
    room.cancel(false);
  }

  private void searchNext() {
    Wanted next = Iterables.getFirst(Iterables.consumingIterable(wanted.values()), null);
    current = next;
    isAbandoned = false;
    if (next == null) {
      onChange.run();
      return;
    }
    link.then(
        broker.retained(
            next.request.interest(),
            page -> Feed.DONE.thenComposeAsync(done -> take(page, next), link.client())),
        done -> searchNext());
  }

  private CompletableFuture<Void> take(List<Event> page, Wanted search) {
    room = new CompletableFuture<>();
    for (Event event : isAbandoned ? List.<Event>of() : page) {
      queue.add(Delivery.of(event, search.request.options(), Delivery.RETAINED, search.isRepeat));
    }
    isWaiting = true;
    if (link.isOpen()) {
      onProgress();
      onChange.run();
    } else {
      close();
    }
    return room;
  }
}
