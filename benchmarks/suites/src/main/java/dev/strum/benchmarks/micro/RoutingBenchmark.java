package dev.strum.benchmarks.micro;

import dev.strum.ring.NodeId;
import dev.strum.ring.Peer;
import dev.strum.ring.chord.ChordNode;
import dev.strum.ring.chord.Route;
import dev.strum.ring.simulation.SimulatedChord;
import dev.strum.ring.simulation.Simulation;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/**
 * The processor time of a lookup, at all the nodes it visits. Parcels take a nanosecond of
 * simulated time and are not encoded, so neither the network nor upkeep is in the figure.
 */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Warmup(iterations = 5, time = 1)
@Measurement(iterations = 3, time = 1)
@Fork(1)
@State(Scope.Benchmark)
public class RoutingBenchmark {
  @Param({"8", "1024"})
  public int nodes;

  private Simulation<ChordNode> simulation;
  private List<ChordNode> ring;
  private List<NodeId> usualPositions;

  @Setup
  public void setUp() {
    simulation = SimulatedChord.ring(0, nodes);
    simulation.network().delay(Duration.ofNanos(1), Duration.ZERO);
    ring = simulation.programs();
    usualPositions = simulation.random().longs(64).mapToObj(NodeId::new).toList();
  }

  @Benchmark
  public Route uncached() {
    var position = new NodeId(simulation.random().nextLong());
    return simulation.await(simulation.anyOf(ring).trace(position));
  }

  @Benchmark
  public List<Peer> cached() {
    return simulation.await(ring.get(0).followers(simulation.anyOf(usualPositions), 3));
  }
}
