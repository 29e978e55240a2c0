package dev.strum.ring.simulation;

import static com.google.common.base.Preconditions.checkState;

import dev.strum.ring.NodeId;
import dev.strum.ring.Peer;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.function.Function;

/** What lasts from one start of a node to the next: its id, its disk and its clock. */
public final class Machine<P> {
  private final Simulation<P> simulation;
  private final NodeId id;
  private final String name;
  private final SplittableRandom random;
  private final Function<SimulatedHost, P> boot;
  private final Disk disk = new Disk();
  private final MachineClock clock;
  private int port = 7400;
  private long starts;
  private SimulatedHost host;
  private P program;

  Machine(
      Simulation<P> simulation,
      NodeId id,
      String name,
      SplittableRandom random,
      Function<SimulatedHost, P> boot) {
    this.simulation = simulation;
    this.id = id;
    this.name = name;
    this.random = random;
    this.boot = boot;
    this.clock = new MachineClock(simulation, random.nextLong(-1L << 60, 1L << 60));
  }

  public NodeId id() {
    return id;
  }

  /** As of the latest start, like {@link #host} and {@link #program}. */
  public Peer peer() {
    return host.self();
  }

  public SimulatedHost host() {
    return host;
  }

  public P program() {
    return program;
  }

  public Disk disk() {
    return disk;
  }

  public MachineClock clock() {
    return clock;
  }

  /** Whether it is running or paused. */
  public boolean isLive() {
    return host != null && !host.hasCrashed();
  }

  public boolean isRunning() {
    return isLive() && !host.isPaused();
  }

  /** Stops the program for a time, as a garbage collector would. Its clocks run on. */
  public void pause(Duration duration) {
    host.pause(duration.toNanos());
  }

  /** Ends the program without warning, and loses the writes that it has not flushed. */
  public void crash() {
    host.crash();
    disk.loseUnflushed();
  }

  /** Crashes, if it has not, and starts a new incarnation. */
  public void restart() {
    crash();
    start();
  }

  /** Restarts at a new address. Parcels to the old one are lost. */
  public void restartElsewhere() {
    port++;
    restart();
  }

  void start() {
    checkState(!isLive(), "%s is live already", name);
    var self = new Peer(id, name, name + ":" + port, ++starts);
    host = new SimulatedHost(simulation, this, self, random.split());
    program = boot.apply(host);
  }

  void checkAfterStep() {
    simulation.checkAfterStep(this);
  }

  @Override
  public String toString() {
    return name + "@" + id;
  }
}
