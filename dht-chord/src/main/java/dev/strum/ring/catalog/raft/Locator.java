package dev.strum.ring.catalog.raft;

import dev.strum.proto.CatalogReply;
import dev.strum.ring.NodeId;
import dev.strum.ring.Peer;
import dev.strum.ring.Ring;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/**
 * Finds an arc's leader. It asks the nodes that follow the arc, the members last heard of, and any
 * that those name, since members trail the ring. If none has a copy, it asks the whole ring.
 */
@SuppressWarnings("FutureReturnValueIgnored") // However a search ends, it completes `found`.
final class Locator {
  private static final Duration SEARCH_LIMIT = Duration.ofSeconds(1);
  private static final Duration SWEEP_INTERVAL = Duration.ofSeconds(3);

  private record OpenCall(CompletableFuture<?> reply, NodeId recipient) {}

  private final int arc;
  private final Link link;
  private final Ring ring;
  private final Set<OpenCall> openCalls = ConcurrentHashMap.newKeySet();
  private volatile List<NodeId> lastMembers = List.of();
  private volatile CompletableFuture<?> lastPoll = CompletableFuture.completedFuture(null);
  private CompletableFuture<Optional<NodeId>> leader =
      CompletableFuture.completedFuture(Optional.empty());
  private long lastSweepNanos = System.nanoTime() - SWEEP_INTERVAL.toNanos();

  Locator(int arc, Link link, Ring ring) {
    this.arc = arc;
    this.link = link;
    this.ring = ring;
  }

  /** The likely leader, within a second. Callers share one search, which never fails. */
  synchronized CompletableFuture<Optional<NodeId>> leader() {
    if (leader.isDone() && leader.join().isEmpty()) {
      Search search = new Search();
      leader = search.found;
      search.begin();
    }
    return leader;
  }

  void doubt(NodeId node) {
    if (forget(node)) {
      lastPoll.cancel(false);
    }
  }

  /** Turns to a node that has just been elected, and gives up the calls to any other. */
  void adopt(NodeId node) {
    replaceLeader(node).complete(Optional.of(node));
    openCalls.stream()
        .filter(call -> !call.recipient().equals(node))
        .forEach(call -> call.reply().cancel(false));
  }

  void cancelOnNewLeader(CompletableFuture<?> reply, NodeId recipient) {
    OpenCall call = new OpenCall(reply, recipient);
    openCalls.add(call);
    reply.whenComplete((answer, failure) -> openCalls.remove(call));
  }

  /** Spares the watches a long wait for a leader that has failed another request. */
  void cancelOnDoubt(CompletableFuture<?> poll) {
    lastPoll = poll;
  }

  /** Completes when all who might know of the arc have answered, or have had time to. */
  CompletableFuture<?> survey() {
    return new Search().begin();
  }

  List<NodeId> lastMembers() {
    return lastMembers;
  }

  void remember(List<NodeId> members) {
    lastMembers = members;
  }

  private synchronized CompletableFuture<Optional<NodeId>> replaceLeader(NodeId node) {
    var former = leader;
    leader = CompletableFuture.completedFuture(Optional.of(node));
    return former;
  }

  private synchronized boolean forget(NodeId node) {
    boolean wasLeader = leader.getNow(Optional.empty()).equals(Optional.of(node));
    if (wasLeader) {
      leader = CompletableFuture.completedFuture(Optional.empty());
    }
    return wasLeader;
  }

  private synchronized boolean maySweep() {
    if (System.nanoTime() - lastSweepNanos < SWEEP_INTERVAL.toNanos()) {
      return false;
    }
    lastSweepNanos = System.nanoTime();
    return true;
  }

  private final class Search {
    private final CompletableFuture<Optional<NodeId>> found = new CompletableFuture<>();
    private final Set<NodeId> asked = ConcurrentHashMap.newKeySet();
    private volatile boolean sawCopy;

    CompletableFuture<?> begin() {
      found.completeOnTimeout(Optional.empty(), SEARCH_LIMIT.toNanos(), TimeUnit.NANOSECONDS);
      return CompletableFuture.allOf(
              ask(lastMembers), ask(ring.followers(link.position(arc), Ring.MAX_FOLLOWERS)))
          .thenCompose(done -> !sawCopy && maySweep() ? ask(ring.members()) : ask(List.of()))
          .handle((done, failure) -> found.complete(Optional.empty()));
    }

    private CompletableFuture<Void> ask(CompletableFuture<List<Peer>> lookup) {
      return lookup.thenCompose(peers -> ask(peers.stream().map(link::meet).toList()));
    }

    private CompletableFuture<Void> ask(List<NodeId> nodes) {
      return CompletableFuture.allOf(
          nodes.stream()
              .filter(asked::add)
              .map(node -> link.probe(node, arc).thenCompose(reply -> hear(node, reply)))
              .toArray(CompletableFuture<?>[]::new));
    }

    private CompletableFuture<Void> hear(NodeId node, CatalogReply reply) {
      var status = reply.getStatus();
      List<NodeId> hints = link.meet(status.getHintsList());
      if (status.getVoting() && status.getGeneration() == link.generation(arc)) {
        sawCopy = true;
        if (status.getLeading()) {
          remember(hints);
          found.complete(Optional.of(node));
        }
      }
      return ask(hints);
    }
  }
}
