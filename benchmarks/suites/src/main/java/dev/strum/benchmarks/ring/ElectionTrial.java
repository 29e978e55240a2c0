package dev.strum.benchmarks.ring;

import dev.strum.proto.ElectionMessage;
import dev.strum.ring.catalog.MemoryCatalog;
import dev.strum.ring.election.Algorithm;
import dev.strum.ring.election.Elections;
import dev.strum.ring.election.Leadership;
import dev.strum.ring.simulation.Machine;
import dev.strum.ring.simulation.SimulatedHost;
import dev.strum.ring.simulation.Simulation;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * One role among simulated members, who know each other and have a catalog that answers at once.
 */
public final class ElectionTrial {
  private static final Duration LIMIT = Duration.ofMinutes(1);

  /**
   * What it took until every member knew the same live leader.
   *
   * @param rounds restarts and, in the random election, draws after a tie, and the first
   */
  public record Cost(int ballots, int rounds, double millis) {}

  private static final class Member {
    Optional<Leadership> leadership = Optional.empty();
  }

  private final MemoryCatalog catalog = new MemoryCatalog();
  private final Algorithm algorithm;
  private final Simulation<Member> simulation;
  private int ballots;
  private int rounds;

  public ElectionTrial(long seed, Algorithm algorithm, int size) {
    this.algorithm = algorithm;
    simulation = new Simulation<>(seed, this::stand);
    simulation.network().tap((sender, recipient, parcel) -> count(parcel.getElection()));
    for (int i = 0; i < size; i++) {
      simulation.add();
    }
  }

  /** Measures the election that is due: at first, the one that all members begin together. */
  public Cost elect() {
    ballots = 0;
    rounds = 0;
    long startNanos = simulation.nowNanos();
    var members = simulation.programs();
    simulation.runUntil("all agree on a live leader", LIMIT, () -> agree(members));
    double millis = (double) (simulation.nowNanos() - startNanos) / 1e6;
    simulation.runFor(Duration.ofSeconds(5));
    return new Cost(ballots, rounds, millis);
  }

  public void crashLeader() {
    machineOf(simulation.programs().get(0).leadership.orElseThrow()).crash();
  }

  private Member stand(SimulatedHost host) {
    var member = new Member();
    var elections = new Elections(host, catalog.viewFrom(host.self().id()), algorithm);
    host.execute(
        () ->
            elections.open(
                "role",
                () ->
                    CompletableFuture.completedFuture(
                        simulation.live().stream().map(Machine::peer).toList()),
                heard -> member.leadership = heard));
    return member;
  }

  private void count(ElectionMessage message) {
    if (message.hasBallot()) {
      ballots++;
      int round = message.getRound().getNumber() + message.getBallot().getDraw().getAttempt();
      rounds = Math.max(rounds, round);
    }
  }

  private boolean agree(List<Member> members) {
    Optional<Leadership> first = members.get(0).leadership;
    return first.isPresent()
        && members.stream().allMatch(member -> member.leadership.equals(first))
        && machineOf(first.get()).isLive();
  }

  private Machine<?> machineOf(Leadership leadership) {
    return simulation.machines().stream()
        .filter(machine -> machine.id().equals(leadership.leader().id()))
        .findAny()
        .orElseThrow();
  }
}
