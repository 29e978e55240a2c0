package dev.strum.benchmarks.ring;

import static dev.strum.proto.Parcel.ProtocolCase.CHORD;

import dev.strum.ring.NodeId;
import dev.strum.ring.Peer;
import dev.strum.ring.Ring;
import dev.strum.ring.chord.ChordNode;
import dev.strum.ring.chord.Route;
import dev.strum.ring.simulation.Machine;
import dev.strum.ring.simulation.SimulatedChord;
import dev.strum.ring.simulation.Simulation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;

/** A simulated ring, grown by joins and then left to settle. Lookups are between random points. */
public final class ChordTrial {
  public static final int LOOKUPS = 5000;

  /** A whole number of each of the cycles of upkeep. */
  private static final Duration UPKEEP_SPAN = Duration.ofSeconds(10);

  /**
   * How many of {@link #LOOKUPS} lookups were wrong or failed, and the time until the last was
   * done.
   */
  public record Outcome(int wrong, double slowestSeconds) {}

  private final Simulation<ChordNode> simulation;

  public ChordTrial(long seed, int size) {
    simulation = SimulatedChord.ring(seed, size);
  }

  /**
   * A ring of 1,000, some time after 300 crashed at once. Their ids, so their places, are random.
   */
  public static ChordTrial afterCrash(long seed, Duration since) {
    var trial = new ChordTrial(seed, 1000);
    trial.simulation.live().subList(0, 300).forEach(Machine::crash);
    trial.simulation.runFor(since);
    return trial;
  }

  /** The parcels that an idle node sends a second, answers included. */
  public double upkeep() {
    long before = simulation.network().sent(CHORD);
    simulation.runFor(UPKEEP_SPAN);
    double sent = (double) (simulation.network().sent(CHORD) - before);
    return sent / simulation.live().size() / (double) UPKEEP_SPAN.toSeconds();
  }

  public IntSummaryStatistics uncachedHops() {
    List<ChordNode> nodes = simulation.programs();
    List<CompletableFuture<Route>> routes = new ArrayList<>();
    for (int i = 0; i < LOOKUPS; i++) {
      routes.add(simulation.anyOf(nodes).trace(anyPosition()));
    }
    return routes.stream().map(simulation::await).mapToInt(Route::hops).summaryStatistics();
  }

  public Outcome findOwnersUncached() {
    return lookUp(1, (node, position) -> node.trace(position).thenApply(Route::followers));
  }

  public Outcome findFollowers() {
    return lookUp(
        Ring.MAX_FOLLOWERS, (node, position) -> node.followers(position, Ring.MAX_FOLLOWERS));
  }

  private Outcome lookUp(
      int count, BiFunction<ChordNode, NodeId, CompletableFuture<List<Peer>>> lookup) {
    long startNanos = simulation.nowNanos();
    List<ChordNode> nodes = simulation.programs();
    List<CompletableFuture<Boolean>> verdicts = new ArrayList<>();
    for (int i = 0; i < LOOKUPS; i++) {
      NodeId position = anyPosition();
      List<Peer> truth = SimulatedChord.followers(simulation, position, count);
      verdicts.add(
          lookup
              .apply(simulation.anyOf(nodes), position)
              .handle((found, e) -> truth.equals(found)));
    }
    int right = (int) verdicts.stream().filter(simulation::await).count();
    return new Outcome(LOOKUPS - right, (double) (simulation.nowNanos() - startNanos) / 1e9);
  }

  private NodeId anyPosition() {
    return new NodeId(simulation.random().nextLong());
  }
}
