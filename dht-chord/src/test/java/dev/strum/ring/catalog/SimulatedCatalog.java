package dev.strum.ring.catalog;

import com.google.common.collect.Comparators;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.strum.proto.ArcAnswer;
import dev.strum.proto.ArcRequest;
import dev.strum.ring.NodeId;
import dev.strum.ring.simulation.Machine;
import dev.strum.ring.simulation.SimulatedHost;
import dev.strum.ring.simulation.Simulation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * The catalog of one simulation. Raft is not run but modelled: there is one store, and an arc of it
 * answers only a node that can reach a majority of the arc's members. Members follow the ring while
 * they have a majority. A request that gets no answer is retried, and fails after ten seconds.
 * Futures complete and watchers are called on their host's thread.
 */
public final class SimulatedCatalog {
  private static final Duration PATIENCE = Duration.ofSeconds(10);
  private static final Duration RETRY_DELAY = Duration.ofMillis(500);
  private static final Duration MOVE_INTERVAL = Duration.ofSeconds(2);

  /** Sees each request that reaches an arc's leader, once it is answered. */
  public interface Tap {
    void answered(NodeId asker, NodeId leader, ArcRequest request, ArcAnswer answer);
  }

  private final MemoryCatalog store;
  private final int arcCount;
  private final List<List<NodeId>> placement = new ArrayList<>();
  private final Multiset<NodeId> load = HashMultiset.create();
  private Simulation<?> simulation;
  private long sessions;
  private long writes;
  private double lostShare;
  private Tap tap = (asker, leader, request, answer) -> {};

  public SimulatedCatalog() {
    this(Arcs.USUAL_COUNT);
  }

  public SimulatedCatalog(int arcCount) {
    this.arcCount = arcCount;
    store = new MemoryCatalog(arcCount);
  }

  /** The catalog for one start of one machine. */
  public Catalog on(SimulatedHost host) {
    simulation = host.simulation();
    Arcs arcs = (arc, request) -> new Exchange(host, arc, request).begin();
    return new CatalogClient(arcs, arcCount, host.self().id(), sessions++);
  }

  /** A view for checks, which answers at once whatever is down. */
  public Catalog truth() {
    return new CatalogClient(store, arcCount, new NodeId(0), sessions++);
  }

  /** Loses a share of the answers, from 0 to 1, after their requests have taken effect. */
  public void loseAnswers(double share) {
    lostShare = share;
  }

  public void tap(Tap tap) {
    this.tap = tap;
  }

  /** Answers the polls that have no news, as real leaders do every few seconds. */
  public void releasePolls() {
    store.releasePolls();
  }

  /** The nodes that keep an arc. They are first chosen when the catalog is first used. */
  public List<NodeId> members(int arc) {
    if (placement.isEmpty()) {
      for (int each = 0; each < arcCount; each++) {
        placement.add(followers(each, simulation.live().stream().map(Machine::id).toList()));
      }
      simulation.schedule(MOVE_INTERVAL, this::move);
    }
    return placement.get(arc);
  }

  /** How many requests a node has handled as an arc's leader. */
  public long load(NodeId node) {
    return load.count(node);
  }

  /** How many requests all arcs have handled, retries included. */
  public long requests() {
    return load.size();
  }

  /** How many writes those had. */
  public long writes() {
    return writes;
  }

  /** Takes each arc that has a leader one step toward the nodes that now follow it. */
  private void move() {
    for (int arc = 0; arc < arcCount; arc++) {
      int moving = arc;
      leader(arc).ifPresent(leader -> placement.set(moving, step(moving, leader)));
    }
    simulation.schedule(MOVE_INTERVAL, this::move);
  }

  private List<NodeId> step(int arc, NodeId leader) {
    List<NodeId> members = new ArrayList<>(members(arc));
    var nodes = simulation.live().stream().map(Machine::id).filter(id -> talks(leader, id));
    List<NodeId> wanted = followers(arc, nodes.toList());
    wanted.stream().filter(id -> !members.contains(id)).findFirst().ifPresent(members::add);
    if (members.size() > Arcs.COPIES) {
      members.stream()
          .filter(id -> !wanted.contains(id))
          .min(Comparator.comparing(id -> talks(leader, id)))
          .ifPresent(members::remove);
    }
    return List.copyOf(members);
  }

  private List<NodeId> followers(int arc, List<NodeId> nodes) {
    Comparator<NodeId> clockwise =
        Comparator.comparing(Arcs.position(arc, arcCount)::distanceTo, Long::compareUnsigned);
    return nodes.stream().collect(Comparators.least(Arcs.COPIES, clockwise));
  }

  private Optional<NodeId> leader(int arc) {
    return members(arc).stream().filter(member -> reachesMajority(member, arc)).findFirst();
  }

  private boolean reachesMajority(NodeId node, int arc) {
    List<NodeId> members = members(arc);
    return 2 * members.stream().filter(member -> talks(node, member)).count() > members.size();
  }

  private boolean talks(NodeId one, NodeId other) {
    return simulation.network().reaches(one, other) && simulation.network().reaches(other, one);
  }

  /** One request, through all its attempts. */
  private final class Exchange {
    private final SimulatedHost host;
    private final int arc;
    private final ArcRequest request;
    private final long beganNanos = simulation.nowNanos();
    private final CompletableFuture<ArcAnswer> result = new CompletableFuture<>();
    private boolean handled;

    Exchange(SimulatedHost host, int arc, ArcRequest request) {
      this.host = host;
      this.arc = arc;
      this.request = request;
    }

    CompletableFuture<ArcAnswer> begin() {
      host.schedule(latency(), this::arrive);
      return result;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The store never fails.
    private void arrive() {
      Optional<NodeId> leader = leader(arc);
      if (leader.isEmpty() || !reachesMajority(host.self().id(), arc)) {
        host.schedule(RETRY_DELAY, this::retry);
        return;
      }
      handled = true;
      load.add(leader.get());
      writes += request.hasWrite() ? 1 + request.getMoreWritesCount() : 0;
      store
          .ask(arc, request)
          .thenAccept(
              answer -> {
                tap.answered(host.self().id(), leader.get(), request, answer);
                host.schedule(latency(), () -> hear(answer));
              });
    }

    private void hear(ArcAnswer answer) {
      if (reachesMajority(host.self().id(), arc) && host.random().nextDouble() >= lostShare) {
        result.complete(answer);
      } else {
        host.schedule(RETRY_DELAY, this::retry);
      }
    }

    private void retry() {
      if (simulation.nowNanos() - beganNanos < PATIENCE.toNanos()
          && !(handled && request.hasMulticast())) {
        arrive();
        return;
      }
      boolean unknown = handled && (request.hasWrite() || request.hasMulticast());
      result.completeExceptionally(
          new CatalogException("arc " + arc + " of the catalog does not answer", unknown));
    }

    /** One way, with half of the leader's round trip to its followers. */
    private Duration latency() {
      return Duration.ofNanos(host.random().nextLong(1_000_000, 3_000_000));
    }
  }
}
