package dev.strum.ring.simulation;

import com.google.common.collect.EnumMultiset;
import com.google.common.collect.Multiset;
import dev.strum.proto.Parcel;
import dev.strum.proto.Parcel.ProtocolCase;
import dev.strum.ring.NodeId;
import dev.strum.ring.Peer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;

/**
 * Carries parcels. At first it loses none, and each takes from 0.5 to 1.5 ms, so that one may
 * overtake another. A node's parcels to itself meet no fault and take no time.
 */
public final class Network {
  /** Sees each parcel as it is sent, whether or not it will arrive. */
  public interface Tap {
    void sent(Peer sender, Peer recipient, Parcel parcel);
  }

  private record Port(Machine<?> machine, Multiset<ProtocolCase> sent) {}

  private final Simulation<?> simulation;
  private final RandomGenerator random;
  private final Map<NodeId, Port> ports = new HashMap<>();
  private final List<BiPredicate<NodeId, NodeId>> blocks = new ArrayList<>();
  private final List<Tap> taps = new ArrayList<>();
  private long leastDelayNanos = 500_000;
  private long jitterNanos = 1_000_000;
  private double lostShare;
  private double stragglingShare;
  private long straggleNanos;

  Network(Simulation<?> simulation, RandomGenerator random) {
    this.simulation = simulation;
    this.random = random;
  }

  /** Makes each parcel take the least delay, and a uniform draw of up to the jitter more. */
  public void delay(Duration least, Duration jitter) {
    leastDelayNanos = least.toNanos();
    jitterNanos = jitter.toNanos();
  }

  /** Loses a share of the parcels, from 0 to 1. */
  public void lose(double share) {
    lostShare = share;
  }

  /** Holds a share of the parcels back for up to so long, so that they arrive stale. */
  public void straggle(double share, Duration longest) {
    stragglingShare = share;
    straggleNanos = longest.toNanos();
  }

  /** Cuts these nodes off from all the rest, both ways. */
  public void partition(Collection<NodeId> side) {
    var inside = Set.copyOf(side);
    block((from, to) -> inside.contains(from) != inside.contains(to));
  }

  /** Loses what these nodes send to the rest, while they still hear it. */
  public void mute(Collection<NodeId> side) {
    var inside = Set.copyOf(side);
    block((from, to) -> inside.contains(from) && !inside.contains(to));
  }

  /** Loses what goes from one node to another wherever the test holds. Blocks add up. */
  public void block(BiPredicate<NodeId, NodeId> fromTo) {
    blocks.add(fromTo);
  }

  /** Lifts every block and partition. */
  public void heal() {
    blocks.clear();
  }

  /** Whether both are running, and nothing blocks the way from the first to the second. */
  public boolean reaches(NodeId from, NodeId to) {
    return isRunning(from) && isRunning(to) && isOpen(from, to);
  }

  public void tap(Tap tap) {
    taps.add(tap);
  }

  /** How many parcels a node has sent, over all its starts. */
  public long sent(NodeId sender, ProtocolCase protocol) {
    return ports.get(sender).sent.count(protocol);
  }

  public long sent(ProtocolCase protocol) {
    return ports.keySet().stream().mapToLong(sender -> sent(sender, protocol)).sum();
  }

  void attach(Machine<?> machine) {
    ports.put(machine.id(), new Port(machine, EnumMultiset.create(ProtocolCase.class)));
  }

  void send(Peer sender, Peer recipient, Parcel parcel) {
    ports.get(sender.id()).sent.add(parcel.getProtocolCase());
    for (Tap tap : taps) {
      tap.sent(sender, recipient, parcel);
    }
    carry(sender, recipient, host -> host.receive(sender, parcel));
  }

  /** Takes a message to whichever start of the recipient then has its address, or loses it. */
  void carry(Peer sender, Peer recipient, Consumer<SimulatedHost> arrival) {
    if (sender.id().equals(recipient.id())) {
      simulation.schedule(0, () -> deliver(recipient, arrival));
    } else if (isOpen(sender.id(), recipient.id()) && !happens(lostShare)) {
      simulation.schedule(drawDelayNanos(), () -> deliver(recipient, arrival));
    }
  }

  private void deliver(Peer recipient, Consumer<SimulatedHost> arrival) {
    Port port = ports.get(recipient.id());
    if (port != null && port.machine.peer().address().equals(recipient.address())) {
      arrival.accept(port.machine.host());
    }
  }

  private long drawDelayNanos() {
    long extraNanos = happens(stragglingShare) ? straggleNanos : jitterNanos;
    return leastDelayNanos + (long) (random.nextDouble() * extraNanos);
  }

  private boolean happens(double share) {
    return share > 0 && random.nextDouble() < share;
  }

  private boolean isRunning(NodeId id) {
    Port port = ports.get(id);
    return port != null && port.machine.isRunning();
  }

  private boolean isOpen(NodeId from, NodeId to) {
    for (var block : blocks) {
      if (block.test(from, to)) {
        return from.equals(to);
      }
    }
    return true;
  }
}
