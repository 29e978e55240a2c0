package dev.strum.ring.chord;

import dev.strum.ring.Host;
import dev.strum.ring.NodeId;
import dev.strum.ring.Peer;
import dev.strum.ring.chord.Lookup.Evidence;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Starts lookups, and drives them until they end or run out of time. */
final class Router {
  static final int MAX_LOOKUPS = 10_000;

  /** How often lookups that wait look again for nodes that have fallen silent. */
  static final Duration POLL = Timing.PATIENCE.dividedBy(2);

  /** A lookup fails after so many polls, which take 20 s unless this node is paused. */
  static final int MAX_POLLS = 200;

  private static final class Pending {
    final Lookup lookup;
    final CompletableFuture<Route> outcome = new CompletableFuture<>();
    int polls;

    Pending(Lookup lookup) {
      this.lookup = lookup;
    }
  }

  private final Host host;
  private final Contacts contacts;
  private final RoutingTable table;
  private final Supplier<@Nullable View> ownView;
  private final Set<Pending> waiting = new LinkedHashSet<>();
  private boolean isPolling;

  /**
   * @param ownView this node's pointers, or null while it is no member of the ring
   */
  Router(Host host, Contacts contacts, RoutingTable table, Supplier<@Nullable View> ownView) {
    this.host = host;
    this.contacts = contacts;
    this.table = table;
    this.ownView = ownView;
  }

  /** Looks up from this node's own pointers. */
  CompletableFuture<Route> find(NodeId position, int count, Evidence evidence) {
    var lookup = new Lookup(host, contacts, ownView, position, count, evidence);
    View own = ownView.get();
    if (own == null) {
      table.everyone().forEach(contact -> lookup.startFrom(contact.peer));
    } else {
      lookup.startFrom(host.self());
    }
    if (evidence == Evidence.CACHED && (own == null || !own.spans(position))) {
      View claim = contacts.lastClaimTo(position);
      if (claim != null) {
        lookup.tryFirst(contacts.latest(claim.owner()).orElseThrow(), claim.successors());
      }
    }
    return run(lookup);
  }

  /** Finds who follows this node's id in the ring that another node is part of. */
  CompletableFuture<Route> findOwnPlace(Peer guide, Evidence evidence) {
    var lookup = new Lookup(host, contacts, ownView, host.self().id(), 1, evidence);
    lookup.startFrom(guide);
    return run(lookup);
  }

  /** Wakes the lookups that have consulted a node of which there is news. */
  void heardFrom(Contact contact) {
    for (Pending pending : List.copyOf(waiting)) {
      if (pending.lookup.concerns(contact.id)) {
        advance(pending);
      }
    }
  }

  private CompletableFuture<Route> run(Lookup lookup) {
    if (waiting.size() == MAX_LOOKUPS) {
      return CompletableFuture.failedFuture(
          new RejectedExecutionException(MAX_LOOKUPS + " lookups are under way already"));
    }
    Route route = lookup.advance();
    if (route != null) {
      return CompletableFuture.completedFuture(route);
    }
    var pending = new Pending(lookup);
    waiting.add(pending);
    keepPolling();
    return pending.outcome;
  }

  private void advance(Pending pending) {
    Route route = pending.lookup.advance();
    if (route != null) {
      waiting.remove(pending);
      pending.outcome.complete(route);
    }
  }

  private void keepPolling() {
    if (!isPolling && !waiting.isEmpty()) {
      isPolling = true;
      host.schedule(POLL, this::poll);
    }
  }

  private void poll() {
    isPolling = false;
    for (Pending pending : List.copyOf(waiting)) {
      if (++pending.polls <= MAX_POLLS) {
        advance(pending);
      } else {
        waiting.remove(pending);
        pending.outcome.completeExceptionally(
            new TimeoutException("the ring gave no answer for " + pending.lookup.position()));
      }
    }
    keepPolling();
  }
}
