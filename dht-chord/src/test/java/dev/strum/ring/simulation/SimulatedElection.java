package dev.strum.ring.simulation;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.strum.proto.ElectionMessage;
import dev.strum.ring.catalog.SimulatedCatalog;
import dev.strum.ring.election.Algorithm;
import dev.strum.ring.election.Elections;
import dev.strum.ring.election.Leadership;
import dev.strum.ring.election.Members;
import dev.strum.ring.election.Role;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Elections on simulated machines, and what they cost. */
public final class SimulatedElection {
  /**
   * What it took to replace a leader.
   *
   * @param messages ballots, which leaves out the probes that all roles share
   * @param rounds each new draw after a tie counts as one
   * @param time from the leader's death until every survivor named the next
   */
  public record Cost(long messages, int rounds, Duration time) {}

  private static final Duration LIMIT = Duration.ofMinutes(1);

  private SimulatedElection() {}

  /** Kills a leader, and measures the election among so many survivors. */
  public static Cost failover(long seed, Algorithm algorithm, int survivors) {
    var catalog = new SimulatedCatalog();
    var simulation =
        new Simulation<>(
            seed,
            host ->
                new Elections(host, catalog.on(host), algorithm)
                    .open("role", everyone(host.simulation()), leadership -> {}));
    for (int count = 0; count <= survivors; count++) {
      simulation.add();
    }
    Leadership first = awaitLeader(simulation);
    simulation.runFor(Duration.ofMillis(simulation.random().nextInt(2_000, 3_000)));

    long[] messages = {0};
    Set<List<Integer>> rounds = new HashSet<>();
    simulation
        .network()
        .tap(
            (sender, recipient, parcel) -> {
              ElectionMessage message = parcel.getElection();
              if (message.hasBallot()) {
                messages[0]++;
                int attempt = message.getBallot().getDraw().getAttempt();
                rounds.add(List.of(message.getRound().getNumber(), attempt));
              }
            });
    long diedNanos = simulation.nowNanos();
    machineOf(simulation, first).crash();
    awaitLeader(simulation);
    return new Cost(
        messages[0],
        Math.max(1, rounds.size()),
        Duration.ofNanos(simulation.nowNanos() - diedNanos));
  }

  /** Every machine, dead ones too, as a list that nobody keeps up would have them. */
  public static Members everyone(Simulation<?> simulation) {
    return () -> completedFuture(simulation.machines().stream().map(Machine::peer).toList());
  }

  /** The leader that all these name, if it is alive. */
  public static Optional<Leadership> agreedLeader(Simulation<?> simulation, List<Role> roles) {
    return roles
        .get(0)
        .leadership()
        .filter(
            first -> roles.stream().allMatch(role -> role.leadership().equals(Optional.of(first))))
        .filter(
            first ->
                simulation.live().stream().anyMatch(live -> live.peer().equals(first.leader())));
  }

  public static <P> Machine<P> machineOf(Simulation<P> simulation, Leadership leadership) {
    return simulation.machines().stream()
        .filter(machine -> machine.id().equals(leadership.leader().id()))
        .findAny()
        .orElseThrow();
  }

  private static Leadership awaitLeader(Simulation<Role> simulation) {
    List<Role> roles = simulation.programs();
    simulation.runUntil(
        "all name one live leader", LIMIT, () -> agreedLeader(simulation, roles).isPresent());
    return agreedLeader(simulation, roles).orElseThrow();
  }
}
