package dev.strum.ring.simulation;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.graph.GraphBuilder;
import com.google.common.graph.Graphs;
import com.google.common.graph.MutableGraph;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.strum.proto.ChordMessage.Pointers;
import dev.strum.ring.NodeId;
import dev.strum.ring.Peer;
import dev.strum.ring.chord.ChordNode;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;

/** Runs Chord on simulated machines as an operator would, and knows what it ought to answer. */
public final class SimulatedChord {
  private static final String BOOK = "book";

  /** Long enough for successor lists to fill, and fingers to be repaired after that. */
  private static final Duration SETTLING = Duration.ofSeconds(15);

  /** Long enough for straggling parcels to arrive, and for books to be stored after that. */
  private static final Duration JOINS_UNDER_WAY = Duration.ofSeconds(3);

  private SimulatedChord() {}

  /**
   * A program, or part of one. The first machine founds the ring, a new one joins through any live
   * member, and one that has been in the ring resumes from its book.
   */
  public static ChordNode start(SimulatedHost host) {
    Disk disk = host.machine().disk();
    var node = new ChordNode(host, peers -> store(peers, disk));
    if (host.simulation().machines().size() == 1) {
      store(List.of(), disk);
    }
    if (isMember(host.machine())) {
      node.resume(load(disk));
    } else {
      join(host, node);
    }
    return node;
  }

  /** A ring that has grown by a tenth each half second, and has then settled. */
  public static Simulation<ChordNode> ring(long seed, int size) {
    var simulation = new Simulation<>(seed, SimulatedChord::start);
    for (int count = 0; count < size; count++) {
      simulation.add();
      simulation.runFor(Duration.ofSeconds(5).dividedBy(Math.max(count, 50)));
    }
    simulation.runFor(SETTLING);
    return simulation;
  }

  /**
   * Does what only an operator can. Deaths and changes of address may leave two groups of nodes
   * with no working address for each other, and then one must be given a seed in the other.
   *
   * @return how many seeds were given, which is seldom any
   */
  public static <P> int introduceStrangers(Simulation<P> simulation, Function<P, ChordNode> chord) {
    simulation.runFor(JOINS_UNDER_WAY);
    var members = simulation.live().stream().filter(SimulatedChord::isMember).toList();
    var byAddress = Maps.uniqueIndex(members, member -> member.peer().address());
    MutableGraph<Machine<P>> acquaintance = GraphBuilder.undirected().build();
    for (var member : members) {
      acquaintance.addNode(member);
      load(member.disk()).stream()
          .map(peer -> byAddress.get(peer.address()))
          .filter(Objects::nonNull)
          .forEach(known -> acquaintance.putEdge(member, known));
    }
    int seeds = 0;
    for (var member : members) {
      if (!Graphs.reachableNodes(acquaintance, members.get(0)).contains(member)) {
        simulation.await(chord.apply(member.program()).join(members.get(0).peer()));
        acquaintance.putEdge(member, members.get(0));
        seeds++;
      }
    }
    return seeds;
  }

  /** The true followers of a position. */
  public static List<Peer> followers(Simulation<?> simulation, NodeId position, int count) {
    return simulation.live().stream()
        .map(Machine::peer)
        .sorted(Comparator.comparing(peer -> position.distanceTo(peer.id()), Long::compareUnsigned))
        .limit(count)
        .toList();
  }

  /** Whether every live node has its true successor and predecessor. */
  public static boolean isOrdered(Simulation<ChordNode> simulation) {
    return isOrdered(simulation, node -> node);
  }

  /** The same, where Chord is only part of the program. */
  public static <P> boolean isOrdered(Simulation<P> simulation, Function<P, ChordNode> chord) {
    var ring = simulation.live().stream().sorted(Comparator.comparing(Machine::id)).toList();
    Machine<P> previous = Iterables.getLast(ring);
    for (var machine : ring) {
      boolean isAlone = machine == previous;
      var successor = isAlone ? Optional.empty() : Optional.of(machine.peer());
      var predecessor = isAlone ? Optional.empty() : Optional.of(previous.peer());
      if (!chord.apply(previous.program()).status().successor().equals(successor)
          || !chord.apply(machine.program()).status().predecessor().equals(predecessor)) {
        return false;
      }
      previous = machine;
    }
    return true;
  }

  /** The book that a machine would resume from. */
  public static List<Peer> load(Disk disk) {
    try {
      var stored = Pointers.parseFrom(disk.read(BOOK).orElseThrow());
      return Lists.transform(stored.getFingersList(), Peer::from);
    } catch (InvalidProtocolBufferException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void store(List<Peer> peers, Disk disk) {
    var stored = Pointers.newBuilder().addAllFingers(Lists.transform(peers, Peer::toInfo));
    disk.write(BOOK, stored.build().toByteString());
    disk.flush();
  }

  private static boolean isMember(Machine<?> machine) {
    return machine.disk().read(BOOK).isPresent();
  }

  private static void join(SimulatedHost host, ChordNode node) {
    Machine<?> seed = host.simulation().anyOf(host.simulation().machines());
    if (seed.isLive() && isMember(seed) && seed != host.machine()) {
      var unused =
          node.join(seed.peer())
              .exceptionally(
                  failure -> {
                    join(host, node);
                    return null;
                  });
    } else {
      host.schedule(Duration.ofMillis(10), () -> join(host, node));
    }
  }
}
