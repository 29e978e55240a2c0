package dev.strum.ring.election;

import dev.strum.ring.Peer;
import dev.strum.ring.Ring;
import dev.strum.ring.catalog.Catalog;
import dev.strum.ring.catalog.SimulatedCatalog;
import dev.strum.ring.chord.ChordNode;
import dev.strum.ring.simulation.Machine;
import dev.strum.ring.simulation.SimulatedChord;
import dev.strum.ring.simulation.SimulatedElection;
import dev.strum.ring.simulation.SimulatedHost;
import dev.strum.ring.simulation.Simulation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** A Chord ring in which every node runs one role, with its safety checked after each step. */
final class Electorate {
  static final String ROLE = "coordinator";

  /** One start of one node. */
  static final class Voter {
    final ChordNode chord;
    final Elections elections;
    final List<Optional<Leadership>> heard = new ArrayList<>();
    Role role;
    private long highestEpoch;

    Voter(SimulatedHost host, Catalog catalog, Algorithm algorithm) {
      chord = SimulatedChord.start(host);
      elections = new Elections(host, catalog, algorithm);
      open();
    }

    void open() {
      role = elections.open(ROLE, Members.near(chord, ROLE, Ring.MAX_FOLLOWERS), heard::add);
    }

    private boolean hasNotGoneBack() {
      long before = highestEpoch;
      highestEpoch = role.leadership().map(Leadership::epoch).orElse(before);
      return highestEpoch >= before;
    }
  }

  final SimulatedCatalog catalog = new SimulatedCatalog();
  final Simulation<Voter> simulation;
  private final Map<Long, Peer> leaders = new HashMap<>();

  Electorate(long seed, Function<SimulatedHost, Algorithm> algorithm, UnaryOperator<Catalog> flaw) {
    simulation =
        new Simulation<>(
            seed, host -> new Voter(host, flaw.apply(catalog.on(host)), algorithm.apply(host)));
    simulation.invariantOfEach("an epoch has one leader", this::namesTheOnlyLeader);
    simulation.invariantOfEach("epochs rise", Voter::hasNotGoneBack);
  }

  static Electorate of(long seed, Algorithm algorithm, int size) {
    return new Electorate(seed, host -> algorithm, catalog -> catalog).grow(size);
  }

  /** Adds nodes, and waits until the catalog has spread over them. */
  Electorate grow(int count) {
    for (int added = 0; added < count; added++) {
      simulation.add();
    }
    simulation.runFor(Duration.ofMillis(simulation.random().nextInt(6_000, 7_000)));
    return this;
  }

  Optional<Leadership> agreedLeader() {
    var roles = simulation.programs().stream().map(voter -> voter.role).toList();
    return SimulatedElection.agreedLeader(simulation, roles);
  }

  /** Runs until all name one live leader, in an epoch after the given one. */
  Leadership awaitLeaderAfter(long epoch, Duration limit) {
    simulation.runUntil(
        "all name a new leader",
        limit,
        () -> agreedLeader().filter(agreed -> agreed.epoch() > epoch).isPresent());
    return agreedLeader().orElseThrow();
  }

  Machine<Voter> machineOf(Leadership leadership) {
    return SimulatedElection.machineOf(simulation, leadership);
  }

  private boolean namesTheOnlyLeader(Voter voter) {
    return voter
        .role
        .leadership()
        .map(
            named ->
                leaders.computeIfAbsent(named.epoch(), e -> named.leader()).equals(named.leader()))
        .orElse(true);
  }
}
