package dev.strum.ring.simulation;

import dev.strum.ring.NodeId;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;

/** A storm of faults drawn from a simulation's seed, and the calm after it. */
public final class Faults {
  /** What may go wrong. */
  public enum Kind {
    /** A new machine starts. */
    JOIN,
    /** A machine crashes, and is back by the end of the storm, perhaps at a new address. */
    RESTART,
    /** A machine crashes for good. Under half of those that the storm began with do. */
    DEATH,
    PAUSE,
    PARTITION,
    ONE_WAY_PARTITION,
    LOSS,
    STRAGGLERS,
    /** A machine's date jumps and its clocks begin to drift. The calm does not undo this. */
    SKEW
  }

  private static final Duration LONGEST_GAP = Duration.ofSeconds(3);
  private static final Duration LONGEST_FAULT = Duration.ofSeconds(15);

  private final Simulation<?> simulation;
  private final RandomGenerator random;
  private final Network network;
  private final long endNanos;
  private int deathsLeft;

  private Faults(Simulation<?> simulation, Duration length) {
    this.simulation = simulation;
    this.random = simulation.random();
    this.network = simulation.network();
    this.endNanos = simulation.nowNanos() + length.toNanos();
    this.deathsLeft = (simulation.live().size() - 1) / 2;
  }

  /** Runs a storm of every kind of fault. */
  public static void storm(Simulation<?> simulation, Duration length) {
    storm(simulation, length, EnumSet.allOf(Kind.class));
  }

  /**
   * Runs the simulation through a fault every second or two, each lasting up to 15 s. On return the
   * network is whole, and every machine that did not die is running.
   */
  public static void storm(Simulation<?> simulation, Duration length, Set<Kind> kinds) {
    var faults = new Faults(simulation, length);
    List<Kind> choices = kinds.stream().sorted().toList();
    while (simulation.nowNanos() < faults.endNanos) {
      faults.inflict(simulation.anyOf(choices));
      simulation.runFor(faults.upTo(LONGEST_GAP));
    }
  }

  private void inflict(Kind kind) {
    switch (kind) {
      case JOIN -> simulation.add();
      case RESTART -> toAnyMachine(this::restart);
      case DEATH -> toAnyMachine(this::kill);
      case PAUSE -> toAnyMachine(machine -> machine.pause(upTo(LONGEST_FAULT)));
      case PARTITION -> during(() -> network.partition(anySide()), network::heal);
      case ONE_WAY_PARTITION -> during(() -> network.mute(anySide()), network::heal);
      case LOSS -> during(() -> network.lose(random.nextDouble(0.3)), () -> network.lose(0));
      case STRAGGLERS ->
          during(
              () -> network.straggle(random.nextDouble(0.2), Duration.ofSeconds(2)),
              () -> network.straggle(0, Duration.ZERO));
      case SKEW -> toAnyMachine(this::skew);
    }
  }

  private void restart(Machine<?> machine) {
    during(machine::crash, random.nextBoolean() ? machine::restart : machine::restartElsewhere);
  }

  private void kill(Machine<?> machine) {
    if (deathsLeft > 0) {
      deathsLeft--;
      machine.crash();
    }
  }

  private void skew(Machine<?> machine) {
    machine.clock().skew(Duration.ofMillis(random.nextLong(-5_000, 5_000)));
    machine.clock().drift(random.nextDouble(-100, 100));
  }

  private void toAnyMachine(Consumer<Machine<?>> fault) {
    var live = simulation.live();
    if (!live.isEmpty()) {
      fault.accept(simulation.anyOf(live));
    }
  }

  private List<NodeId> anySide() {
    return simulation.machines().stream()
        .map(Machine::id)
        .filter(id -> random.nextBoolean())
        .toList();
  }

  private void during(Runnable begin, Runnable end) {
    begin.run();
    simulation.schedule(upTo(LONGEST_FAULT), end);
  }

  /** A random time that ends no later than the storm. */
  private Duration upTo(Duration longest) {
    return Duration.ofNanos(
        Math.min(random.nextLong(longest.toNanos()), endNanos - simulation.nowNanos()));
  }
}
