package dev.strum.ring.simulation;

import dev.strum.ring.NodeId;
import dev.strum.ring.Peer;
import dev.strum.ring.Ring;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * Chord, modelled so that what stands on it can be simulated cheaply: a node knows those that it
 * could talk with when it last looked, which is up to two seconds ago.
 */
public final class SimulatedRing implements Ring {
  private static final Duration STALENESS = Duration.ofSeconds(2);

  private final SimulatedHost host;
  private List<Peer> view = List.of();

  public SimulatedRing(SimulatedHost host) {
    this.host = host;
    host.execute(this::look);
  }

  @Override
  public CompletableFuture<List<Peer>> followers(NodeId position, int count) {
    Comparator<Peer> clockwise =
        Comparator.comparing(peer -> position.distanceTo(peer.id()), Long::compareUnsigned);
    return CompletableFuture.supplyAsync(
        () -> view.stream().sorted(clockwise).limit(count).toList(), host);
  }

  @Override
  public CompletableFuture<List<Peer>> members() {
    return followers(host.self().id(), Integer.MAX_VALUE);
  }

  @Override
  public Optional<Peer> peer(NodeId id) {
    return view.stream().filter(peer -> peer.id().equals(id)).findAny();
  }

  private void look() {
    Network network = host.simulation().network();
    NodeId self = host.self().id();
    view =
        host.simulation().machines().stream()
            .filter(other -> network.reaches(self, other.id()) && network.reaches(other.id(), self))
            .map(Machine::peer)
            .toList();
    host.schedule(STALENESS, this::look);
  }
}
