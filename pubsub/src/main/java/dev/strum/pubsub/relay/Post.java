package dev.strum.pubsub.relay;

import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import dev.strum.proto.Messages;
import dev.strum.pubsub.Broker;
import dev.strum.ring.Host;
import dev.strum.ring.Outcomes;
import dev.strum.ring.Peer;
import dev.strum.ring.site.Site;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * A node's calls and timers, and its two threads. The host's decides who talks to whom, and the
 * <i>carrier</i> handles the events, so that no load of those delays the ring's own protocols.
 */
public final class Post {
  /** The pause before another try at the catalog. */
  private static final Duration RETRY = Duration.ofMillis(200);

  private final Site site;
  private final Executor carrier;
  private final AtomicLong queuedBytes = new AtomicLong();

  /** The carrier runs one task at a time, in order, and stops the node if one throws. */
  public Post(Site site, Executor carrier) {
    this.site = site;
    this.carrier = carrier;
  }

  public Site site() {
    return site;
  }

  public Host host() {
    return site.host();
  }

  public Peer self() {
    return site.self();
  }

  public Executor carrier() {
    return carrier;
  }

  public long nowMicros() {
    return site.nowMicros().getAsLong();
  }

  public <A> CompletableFuture<A> call(
      Peer recipient, String method, MessageLite request, Parser<A> answers, Duration timeout) {
    return site.calls()
        .call(recipient, method, request.toByteString(), timeout)
        .thenApply(bytes -> Messages.parse(answers, bytes));
  }

  /**
   * Parses and handles a method's requests on a thread. Payloads are copied, so that one in a slow
   * subscriber's queue does not keep its whole batch.
   */
  public <R> void serve(
      String method,
      Parser<R> requests,
      Executor thread,
      BiFunction<Peer, R, CompletableFuture<? extends MessageLite>> handler) {
    site.calls()
        .serve(
            method,
            (caller, bytes) ->
                Outcomes.begin(
                    thread,
                    () ->
                        handler
                            .apply(caller, Messages.parse(requests, bytes))
                            .thenApply(MessageLite::toByteString)));
  }

  /** Begins work on the host's thread, not as a future's stage, so that a fault stops the node. */
  public <T> CompletableFuture<T> onHost(Supplier<CompletableFuture<T>> work) {
    return Outcomes.begin(host(), work);
  }

  /** Runs work on the carrier after a delay. Any thread may call. */
  public void carryLater(Duration delay, Runnable work) {
    host().execute(() -> host().schedule(delay, () -> carrier.execute(work)));
  }

  /** Tries until it succeeds, and goes on on the host's thread, where it is to be called. */
  public <T> void insist(Supplier<CompletableFuture<T>> attempt, Consumer<T> then) {
    Outcomes.on(
        host(),
        attempt.get(),
        then,
        failure -> host().schedule(RETRY, () -> insist(attempt, then)));
  }

  /** A copy that fails, saying what is not happening, once the broker's patience has run out. */
  public <T> CompletableFuture<T> patiently(CompletableFuture<T> future, String complaint) {
    return Outcomes.within(host(), future, Broker.PATIENCE, complaint);
  }

  /** As {@link #patiently}, for what only the catalog can hold up. */
  public <T> CompletableFuture<T> awaitCatalog(CompletableFuture<T> future) {
    return patiently(future, "the catalog does not answer");
  }

  /** What waits in all of this node's outboxes. */
  AtomicLong queuedBytes() {
    return queuedBytes;
  }
}
