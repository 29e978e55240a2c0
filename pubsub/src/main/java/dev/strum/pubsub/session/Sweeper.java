package dev.strum.pubsub.session;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import dev.strum.ring.Host;
import dev.strum.ring.Outcomes;
import dev.strum.ring.Peer;
import dev.strum.ring.Span;
import dev.strum.ring.site.Site;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Publishes delayed wills and ends sessions when they are due, and ends the connections of a node
 * that has died. The node that had the client acts on time. All the others stand by, and act after
 * a grace and at scattered moments, so that few try in vain. Only those that have a node in their
 * vicinity watch it. Use it on the host's thread.
 */
final class Sweeper {
  /** A node that is silent for no longer than this keeps its clients. */
  static final Duration GRACE = Duration.ofSeconds(4);

  private static final Duration SCATTER = Duration.ofSeconds(2);

  private final Site site;
  private final Register register;
  private final Predicate<String> isHeldHere;
  private final Map<String, Host.Alarm> alarms = new HashMap<>();
  private final Map<String, Peer> nodeOfClient = new HashMap<>();
  private final SetMultimap<Peer, String> clientsOfNode = LinkedHashMultimap.create();
  private Optional<Span> vicinity = Optional.empty();

  /** Equal ones count as one for the failure detector. */
  private record Watcher(Sweeper sweeper, Peer node) implements Runnable {
    @Override
    public void run() {
      List.copyOf(sweeper.clientsOfNode.get(node)).forEach(sweeper::review);
    }
  }

  Sweeper(Site site, Register register, Predicate<String> isHeldHere) {
    this.site = site;
    this.register = register;
    this.isHeldHere = isHeldHere;
    site.host().execute(() -> site.vicinity().follow(this::moveTo));
  }

  /** Plans afresh for a client id. */
  void review(String clientId) {
    Host.Alarm alarm = alarms.remove(clientId);
    if (alarm != null) {
      alarm.cancel();
    }
    Peer before = nodeOfClient.remove(clientId);
    clientsOfNode.remove(before, clientId);
    register.get(clientId).ifPresent(entry -> plan(clientId, entry));
    if (before != null && !clientsOfNode.containsKey(before)) {
      site.failures().unwatch(before, new Watcher(this, before));
    }
  }

  private void moveTo(Span span) {
    vicinity = Optional.of(span);
    List.copyOf(clientsOfNode.values()).forEach(this::review);
  }

  private void plan(String clientId, Presence entry) {
    Peer node = entry.node();
    if (entry.isConnected()) {
      if (vicinity.filter(span -> span.contains(node.id())).isPresent()) {
        site.failures().watch(node, new Watcher(this, node));
      } else {
        site.failures().unwatch(node, new Watcher(this, node));
      }
      nodeOfClient.put(clientId, node);
      clientsOfNode.put(node, clientId);
      if (isAbandoned(clientId, entry)) {
        sweepAfter(standBy(), clientId, entry);
      }
    } else if (entry.dueMicros() != Presence.NEVER) {
      Duration wait = Duration.of(Math.max(0, entry.dueMicros() - now()), ChronoUnit.MICROS);
      sweepAfter(node.id().equals(site.self().id()) ? wait : wait.plus(standBy()), clientId, entry);
    }
  }

  private void sweepAfter(Duration wait, String clientId, Presence entry) {
    alarms.put(clientId, site.host().schedule(wait, () -> sweep(clientId, entry)));
  }

  private void sweep(String clientId, Presence entry) {
    if (entry.isConnected() ? isAbandoned(clientId, entry) : entry.dueMicros() <= now()) {
      // Whoever changed the entry, the copy will tell of it. A failure changes nothing.
      Outcomes.on(
          site.host(),
          register.settle(clientId, entry),
          isApplied -> {},
          failure -> site.host().schedule(SCATTER, () -> review(clientId)));
    } else {
      review(clientId);
    }
  }

  private boolean isAbandoned(String clientId, Presence entry) {
    return entry.node().equals(site.self())
        ? !isHeldHere.test(clientId)
        : !site.failures().isAlive(entry.node());
  }

  private Duration standBy() {
    return GRACE.plusNanos(site.host().random().nextLong(SCATTER.toNanos()));
  }

  private long now() {
    return site.nowMicros().getAsLong();
  }
}
