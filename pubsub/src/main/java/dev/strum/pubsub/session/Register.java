package dev.strum.pubsub.session;

import dev.strum.proto.mqtt.Registration;
import dev.strum.proto.mqtt.Will;
import dev.strum.pubsub.Broker;
import dev.strum.pubsub.Event;
import dev.strum.pubsub.RefusedException;
import dev.strum.ring.Outcomes;
import dev.strum.ring.catalog.Catalog;
import dev.strum.ring.catalog.Entry;
import dev.strum.ring.catalog.Key;
import dev.strum.ring.catalog.Mirror;
import dev.strum.ring.catalog.Outcome;
import dev.strum.ring.site.Site;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * The ring's client ids in the catalog, and this node's copy of them. Whoever takes a will out of
 * an entry, by compare-and-set, is the one to publish it. Use it on the host's thread.
 */
final class Register {
  private static final long HEAP_BYTES = Runtime.getRuntime().maxMemory();
  static final long MAX_SESSIONS = Math.min(200_000, HEAP_BYTES / (16 << 10));
  static final long MAX_BYTES = Math.min(64 << 20, HEAP_BYTES / 64);

  /** A client that returns may always add so much, which is more than its times can differ by. */
  private static final int SLACK_BYTES = 64;

  static final String NAMESPACE = "mqtt.sessions";

  private final Site site;
  private final Broker broker;
  private final Mirror<Presence> mirror;
  private final Map<String, Integer> sizes = new HashMap<>();
  private long totalBytes;

  Register(Site site, Broker broker, Consumer<String> onChange) {
    this.site = site;
    this.broker = broker;
    Consumer<String> weigh = this::weigh;
    mirror =
        new Mirror<>(
            site.host(), site.catalog(), NAMESPACE, Presence::decode, weigh.andThen(onChange));
  }

  CompletableFuture<Void> load() {
    return mirror.load();
  }

  /** From the copy, which may lag. */
  Optional<Presence> get(String clientId) {
    return mirror.get(clientId);
  }

  CompletableFuture<Optional<Presence>> fetch(String clientId) {
    return Outcomes.map(
        site.host(), site.catalog().get(key(clientId)), stored -> stored.map(Presence::decode));
  }

  /** Completes on the host's thread. Fails with {@link RefusedException} if there is no room. */
  CompletableFuture<Outcome> put(String clientId, long expectedRevision, Registration value) {
    boolean isNew = expectedRevision == Catalog.ABSENT;
    boolean grows =
        isNew
            || (clientId.length() + value.getSerializedSize()
                > sizes.getOrDefault(clientId, 0) + SLACK_BYTES);
    if ((isNew && sizes.size() >= MAX_SESSIONS) || (grows && totalBytes >= MAX_BYTES)) {
      return CompletableFuture.failedFuture(
          new RefusedException(
              "a ring has %d sessions at most, with %d MiB of ids and wills"
                  .formatted(MAX_SESSIONS, MAX_BYTES >> 20)));
    }
    return write(clientId, expectedRevision, value);
  }

  private CompletableFuture<Outcome> write(
      String clientId, long expectedRevision, Registration value) {
    Key key = key(clientId);
    return Outcomes.map(
        site.host(),
        site.catalog().compareAndSet(key, expectedRevision, value.toByteString()),
        outcome -> {
          if (outcome.applied()) {
            mirror.offer(
                new Entry(key, value.toByteString(), outcome.revision(), site.self().id()));
          }
          return outcome;
        });
  }

  /**
   * Writes down that a client has left, and does what is due: publishes its will, or ends its
   * session. Gives false, having done nothing, if the entry has changed.
   */
  CompletableFuture<Boolean> settle(String clientId, Presence known) {
    long now = site.nowMicros().getAsLong();
    Presence entry = known.left(now);
    boolean isDue = entry.dueMicros() <= now;
    Registration rest = (isDue ? entry.withoutWill() : entry).registration();
    CompletableFuture<Outcome> written =
        entry.endMicros() <= now
            ? site.catalog().compareAndDelete(key(clientId), entry.revision())
            : write(clientId, entry.revision(), rest);
    return written.thenCompose(
        outcome ->
            (outcome.applied() && isDue ? publishWill(clientId, entry) : Feed.DONE)
                .thenApply(done -> outcome.applied()));
  }

  /** Never fails, since nobody is left to be told. */
  CompletableFuture<Void> publishWill(String clientId, Presence entry) {
    return entry
        .will()
        .map(will -> broker.publish(eventOf(will, clientId)).exceptionally(failure -> null))
        .orElse(Feed.DONE);
  }

  private Event eventOf(Will will, String clientId) {
    return new Event(
        will.getTopic(),
        will.getPayload(),
        will.getQos(),
        will.getRetain(),
        will.hasExpirySeconds()
            ? site.nowMicros().getAsLong() + Presence.micros(will.getExpirySeconds())
            : Event.NEVER,
        will.getProperties(),
        clientId);
  }

  private void weigh(String clientId) {
    totalBytes -= sizes.getOrDefault(clientId, 0);
    sizes.remove(clientId);
    get(clientId)
        .ifPresent(
            entry -> {
              int bytes = clientId.length() + entry.registration().getSerializedSize();
              sizes.put(clientId, bytes);
              totalBytes += bytes;
            });
  }

  private static Key key(String clientId) {
    return new Key(NAMESPACE, clientId);
  }
}
