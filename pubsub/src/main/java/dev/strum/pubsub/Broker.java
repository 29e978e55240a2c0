package dev.strum.pubsub;

import dev.strum.pubsub.topic.TopicFilter;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * A ring's topics, as one node sees them. Any thread may call, and no call blocks. Futures complete
 * on any thread, often before the call returns, and what depends on them must not block.
 *
 * <p>A future fails with {@link RefusedException} at a stated limit, and with another exception
 * whose message is fit for users once the ring has not served it for {@link #PATIENCE}.
 */
public interface Broker {
  Duration PATIENCE = Duration.ofSeconds(30);

  /**
   * Publishes an event. This node's live subscribers get it during the call, on the caller's
   * thread. Events whose calls do not overlap reach each subscription in that order, and once.
   *
   * <p>With a QoS of 1 or 2, the future is the acknowledgement: the event is durable in every
   * matching mailbox, in the {@link Archive} and, if retained, as the topic's last value, and live
   * subscribers' nodes have it, or for a mesh one other member has. After a failure, any of those
   * may have it or not.
   *
   * <p>With a QoS of 0, the future is only backpressure, and never fails: a publisher should read
   * no further from its client until it is done. What finds no room even so is dropped.
   *
   * <p>When nothing is to be waited for, the future is a shared one that is done already. Futures
   * may complete out of order.
   */
  CompletableFuture<Void> publish(Event event);

  /** Publishes events in order, as one call each would, but with one future and less work. */
  CompletableFuture<Void> publish(List<Event> events);

  /**
   * Subscribes for as long as this node runs, or until the subscription is closed. Events published
   * on this node arrive from now on, and others' once it is {@linkplain Subscription#established
   * established}; a shared one gets none before that. An event that suits several subscriptions is
   * delivered to each.
   *
   * @throws RefusedException if this node has too many subscriptions, shared groups or first levels
   *     that begin with $, or if a shared one's interest is too large
   */
  Subscription subscribe(Interest interest, Subscriber subscriber);

  /**
   * Finds the retained events that suit an interest and have not expired. They are handed over in
   * pages of a few MB at most, each once the future given for the one before is done; the search
   * ends if that fails or is cancelled. To miss no value, ask once the subscription is established.
   */
  CompletableFuture<Void> retained(
      Interest interest, Function<List<Event>, CompletableFuture<?>> pages);

  Mailboxes mailboxes();

  /** Chooses how a topic's events travel. It lasts, and holds on every node once this completes. */
  CompletableFuture<Void> setMode(String topic, Mode mode);

  /**
   * What is subscribed to or is a mesh, and some of the topics that each node has lately published
   * on, in order of name. It asks other nodes, so is for people.
   */
  CompletableFuture<List<TopicInfo>> topics();

  /** Names the one archive, which sees each event that is published on this node from now on. */
  void archiveIn(Archive archive);

  /**
   * Tells whether anything on the ring may want a topic's events, so that a publisher can skip
   * making them. It errs only towards true, and leaves the archive out.
   */
  boolean mayBeWanted(String topic);

  /** Subscribes to all that a filter matches. */
  default Subscription subscribe(String filter, Subscriber subscriber) {
    return subscribe(Interest.in(TopicFilter.parse(filter)), subscriber);
  }
}
