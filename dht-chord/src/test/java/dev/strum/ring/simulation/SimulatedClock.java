package dev.strum.ring.simulation;

import dev.strum.proto.Parcel.ProtocolCase;
import dev.strum.ring.catalog.SimulatedCatalog;
import dev.strum.ring.clock.RingClock;
import dev.strum.ring.election.Algorithm;
import dev.strum.ring.election.Elections;
import java.time.Duration;
import java.util.LongSummaryStatistics;
import java.util.OptionalLong;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/** Ring clocks over Chord on simulated machines, and how well they agree. */
public final class SimulatedClock {
  /**
   * How clocks that started up to a second out either way, and drift, came together.
   *
   * @param settling from the last node's start until all had a time, within 2 ms of each other
   * @param spreadMicros the furthest that any two were apart in the minute after that
   * @param errorBoundMicros the largest that any node reported in that minute
   * @param busiestParcelsPerSecond sent for the clock by any one node in that minute
   */
  public record Agreement(
      Duration settling,
      long spreadMicros,
      long errorBoundMicros,
      double busiestParcelsPerSecond) {}

  private static final long GOAL_MICROS = 2_000;
  private static final Duration GLANCE = Duration.ofMillis(100);
  private static final Duration MINUTE = Duration.ofMinutes(1);

  private SimulatedClock() {}

  /**
   * A world with no machines yet, whose network has 1 ms of jitter.
   *
   * @param setClock is given each new machine, before its program first starts
   */
  public static Simulation<RingClock> world(
      long seed, Algorithm algorithm, Consumer<Machine<?>> setClock) {
    var catalog = new SimulatedCatalog();
    return new Simulation<>(
        seed,
        host -> {
          if (host.self().incarnation() == 1) {
            setClock.accept(host.machine());
          }
          var elections = new Elections(host, catalog.on(host), algorithm);
          return RingClock.start(host, SimulatedChord.start(host), elections);
        });
  }

  /** Puts a clock up to a second out, and has it drift by up to 100 parts in a million. */
  public static void unsettle(Machine<?> machine, RandomGenerator random) {
    machine.clock().skew(Duration.ofNanos(random.nextLong(-1_000_000_000, 1_000_000_000)));
    machine.clock().drift(random.nextDouble(-100, 100));
  }

  /** Starts so many machines with unsettled clocks, a tenth more each half second. */
  public static Simulation<RingClock> ring(long seed, Algorithm algorithm, int size) {
    var random = new SplittableRandom(~seed);
    var simulation = world(seed, algorithm, machine -> unsettle(machine, random));
    for (int count = 0; count < size; count++) {
      simulation.runFor(Duration.ofSeconds(5).dividedBy(Math.max(count, 50)));
      simulation.add();
    }
    return simulation;
  }

  public static Agreement measure(long seed, int size) {
    var simulation = ring(seed, Algorithm.BULLY, size);
    Duration settling = awaitAgreement(simulation, MINUTE);
    long[] sentBefore = sent(simulation);
    long spreadMicros = 0;
    long errorBoundMicros = 0;
    for (long glance = 0; glance < MINUTE.dividedBy(GLANCE); glance++) {
      simulation.runFor(GLANCE);
      spreadMicros = Math.max(spreadMicros, spreadMicros(simulation));
      for (RingClock clock : simulation.programs()) {
        errorBoundMicros = Math.max(errorBoundMicros, clock.status().errorBoundMicros());
      }
    }
    long[] sent = sent(simulation);
    long most = IntStream.range(0, size).mapToLong(i -> sent[i] - sentBefore[i]).max().orElse(0);
    return new Agreement(
        settling, spreadMicros, errorBoundMicros, most / (double) MINUTE.toSeconds());
  }

  /** Runs until all have a time within 2 ms of each other, and tells how long that took. */
  public static Duration awaitAgreement(Simulation<RingClock> simulation, Duration limit) {
    Duration waited = Duration.ZERO;
    while (spreadMicros(simulation) > GOAL_MICROS) {
      if (waited.compareTo(limit) > 0) {
        throw new AssertionError("the clocks do not agree after " + limit);
      }
      simulation.runFor(GLANCE);
      waited = waited.plus(GLANCE);
    }
    return waited;
  }

  /** How far apart the live nodes' times are now, which is endless if one has none. */
  public static long spreadMicros(Simulation<RingClock> simulation) {
    var times = new LongSummaryStatistics();
    for (RingClock clock : simulation.programs()) {
      OptionalLong time = clock.nowMicros();
      if (time.isEmpty()) {
        return Long.MAX_VALUE;
      }
      times.accept(time.getAsLong());
    }
    return times.getMax() - times.getMin();
  }

  private static long[] sent(Simulation<?> simulation) {
    return simulation.machines().stream()
        .mapToLong(machine -> simulation.network().sent(machine.id(), ProtocolCase.CLOCK))
        .toArray();
  }
}
