package dev.strum.pubsub.session;

import com.google.protobuf.ByteString;
import dev.strum.proto.mqtt.Registration;
import dev.strum.pubsub.Broker;
import dev.strum.ring.Async;
import dev.strum.ring.Host;
import dev.strum.ring.Outcomes;
import dev.strum.ring.Peer;
import dev.strum.ring.catalog.Catalog;
import dev.strum.ring.site.Site;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Gives each client id to one connection in the ring. A newcomer first asks the id's node to let
 * go, so that the session is saved and a goodbye is honoured. If that node is silent, the newcomer
 * takes the id all the same, and the node learns of it from the catalog.
 *
 * <p>Any thread may call. The work is done on the host's.
 */
final class Claims {
  private static final String HAND_OVER = "mqtt.hand-over";
  private static final Duration HAND_OVER_LIMIT = Duration.ofSeconds(2);
  private static final Duration RETRY = Duration.ofSeconds(1);

  private final Site site;
  private final Host host;
  private final Broker broker;
  private final Register register;
  private final Sweeper sweeper;

  /** Each id's latest, which begins once the one before it has ended. */
  private final Map<String, Hold> holds = new LinkedHashMap<>();

  Claims(Site site, Broker broker) {
    this.site = site;
    this.host = site.host();
    this.broker = broker;
    register = new Register(site, broker, this::onChange);
    sweeper = new Sweeper(site, register, holds::containsKey);
    site.calls().serve(HAND_OVER, (caller, clientId) -> handOver(clientId.toStringUtf8()));
    var unused = Outcomes.begin(host, register::load);
  }

  static String mailboxName(String clientId) {
    return "mqtt/" + clientId;
  }

  Hold claim(Greeting greeting, Client client) {
    Hold hold = new Hold(greeting, client);
    host.execute(hold::begin);
    return hold;
  }

  CompletableFuture<Void> stop() {
    return Outcomes.begin(
        host,
        () ->
            Async.whenAll(
                holds.values().stream()
                    .map(hold -> hold.oust(Client.Dismissal.NODE_STOPPING, "the node is stopping"))
                    .toList()));
  }

  private CompletableFuture<ByteString> handOver(String clientId) {
    return Feed.DONE
        .thenComposeAsync(
            done -> {
              Hold hold = holds.get(clientId);
              return hold == null || hold.stage == Stage.CLAIMING ? Feed.DONE : hold.yieldId();
            },
            host)
        .thenApply(done -> ByteString.EMPTY);
  }

  private void onChange(String clientId) {
    sweeper.review(clientId);
    Optional.ofNullable(holds.get(clientId)).ifPresent(Hold::checkEntry);
  }

  private static long revisionOf(Optional<Presence> entry) {
    return entry.map(Presence::revision).orElse(Catalog.ABSENT);
  }

  private enum Stage {
    CLAIMING,
    HOLDING,
    RELEASING
  }

  /** One connection's claim to an id. It must be released, even if the claim fails. */
  final class Hold {
    private final Greeting greeting;
    private final String clientId;
    private final Client client;
    private final CompletableFuture<Boolean> claimed = new CompletableFuture<>();
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private Stage stage = Stage.CLAIMING;
    private boolean isOusted;

    /** As this wrote it, if it has. */
    private @Nullable Presence entry;

    private Hold(Greeting greeting, Client client) {
      this.greeting = greeting;
      this.clientId = greeting.clientId();
      this.client = client;
    }

    Greeting greeting() {
      return greeting;
    }

    /** Tells whether there is a session to resume. Any earlier will has been dealt with by then. */
    CompletableFuture<Boolean> claimed() {
      return claimed;
    }

    void release(boolean keepsWill, int expirySeconds) {
      host.execute(
          () -> {
            stage = Stage.RELEASING;
            if (entry == null) {
              end();
            } else {
              Presence left = entry.withExpiry(expirySeconds).left(site.nowMicros().getAsLong());
              settle(keepsWill ? left : left.withoutWill());
            }
          });
    }

    private void begin() {
      Hold before = holds.put(clientId, this);
      if (greeting.isIdAssigned() && !greeting.isPersistent() && greeting.will().isEmpty()) {
        // No other node needs to know of it.
        stage = Stage.HOLDING;
        claimed.complete(false);
        return;
      }
      CompletableFuture<Void> turn = before == null ? Feed.DONE : before.yieldId();
      then(turn, done -> then(register.load(), loaded -> attempt(register.get(clientId))));
    }

    private void attempt(Optional<Presence> found) {
      Optional<Peer> holder =
          found
              .filter(Presence::isConnected)
              .map(Presence::node)
              .filter(Predicate.not(site.self()::equals));
      if (isOusted) {
        claimed.cancel(false);
      } else if (holder.isEmpty() || !site.failures().isAlive(holder.get())) {
        replace(found);
      } else {
        var request = ByteString.copyFromUtf8(clientId);
        then(
            site.calls()
                .call(holder.get(), HAND_OVER, request, HAND_OVER_LIMIT)
                .exceptionally(failure -> ByteString.EMPTY)
                .thenCompose(answer -> register.fetch(clientId)),
            latest -> {
              if (revisionOf(latest) == revisionOf(found)) {
                replace(latest);
              } else {
                attempt(latest);
              }
            });
      }
    }

    /** The mailbox goes first, since only the entry tells that there is one. */
    private void replace(Optional<Presence> found) {
      long now = site.nowMicros().getAsLong();
      Optional<Presence> old = found.map(known -> known.left(now));
      Optional<Presence> stored = old.filter(known -> known.registration().getHasMailbox());
      boolean resumes =
          !greeting.cleanStart() && stored.filter(known -> known.endMicros() > now).isPresent();
      Optional<Presence> bereaved = old.filter(known -> !resumes || known.dueMicros() <= now);
      Registration registration = Presence.connected(greeting, site.self(), resumes);
      then(
          greeting.cleanStart() && stored.isPresent()
              ? broker.mailboxes().delete(mailboxName(clientId))
              : CompletableFuture.completedFuture(false),
          existed ->
              then(
                  register.put(clientId, revisionOf(found), registration),
                  outcome -> {
                    if (outcome.applied()) {
                      onClaimed(new Presence(registration, outcome.revision()), bereaved, resumes);
                    } else {
                      then(register.fetch(clientId), this::attempt);
                    }
                  }));
    }

    private void onClaimed(Presence written, Optional<Presence> bereaved, boolean resumes) {
      entry = written;
      stage = Stage.HOLDING;
      checkEntry();
      then(
          bereaved.map(old -> register.publishWill(clientId, old)).orElse(Feed.DONE),
          done -> claimed.complete(resumes));
    }

    private void checkEntry() {
      if (stage == Stage.HOLDING
          && revisionOf(register.get(clientId)) != revisionOf(Optional.ofNullable(entry))) {
        var unused = yieldId();
      }
    }

    private CompletableFuture<Void> yieldId() {
      return oust(Client.Dismissal.TAKEN_OVER, "another connection has taken its client id");
    }

    private CompletableFuture<Void> oust(Client.Dismissal reason, String cause) {
      isOusted = true;
      client.execute(() -> client.dismiss(reason, cause));
      return ended;
    }

    /** It must get through, or the sweeper would publish a will that was withdrawn. */
    private void settle(Presence left) {
      Outcomes.on(
          host,
          register.settle(clientId, left),
          isApplied -> end(),
          failure -> host.schedule(RETRY, () -> settle(left)));
    }

    private void end() {
      if (holds.remove(clientId, this)) {
        sweeper.review(clientId);
      }
      ended.complete(null);
    }

    private <T> void then(CompletableFuture<T> step, Consumer<T> next) {
      Outcomes.on(host, step, next, claimed::completeExceptionally);
    }
  }
}
