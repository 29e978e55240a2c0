package dev.strum.benchmarks.ring;

import dev.strum.ring.catalog.MemoryCatalog;
import dev.strum.ring.clock.RingClock;
import dev.strum.ring.election.Algorithm;
import dev.strum.ring.election.Elections;
import dev.strum.ring.simulation.SimulatedChord;
import dev.strum.ring.simulation.SimulatedHost;
import dev.strum.ring.simulation.Simulation;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;

/** Simulated nodes whose clocks begin up to a second wrong, and drift by up to 50 in a million. */
public final class ClockTrial {
  private static final Duration SETTLING = Duration.ofMinutes(1);
  private static final int SAMPLES = 600;
  private static final Duration SAMPLE_GAP = Duration.ofMillis(100);

  private ClockTrial() {}

  /** The widest that any two clocks stood apart, or infinity if one ever showed no time. */
  public static double worstSpreadMillis(long seed, int size) {
    var catalog = new MemoryCatalog();
    var simulation = new Simulation<>(seed, host -> keepTime(host, catalog));
    simulation.network().delay(Duration.ofNanos(500_000), Duration.ofMillis(1));
    for (int i = 0; i < size; i++) {
      simulation.add();
      simulation.runFor(SAMPLE_GAP);
    }
    simulation.runFor(SETTLING);
    double worst = 0;
    for (int i = 0; i < SAMPLES; i++) {
      simulation.runFor(SAMPLE_GAP);
      worst = Math.max(worst, spreadMillis(simulation.programs()));
    }
    return worst;
  }

  private static RingClock keepTime(SimulatedHost host, MemoryCatalog catalog) {
    host.machine().clock().skew(Duration.ofMillis(host.random().nextLong(-1000, 1001)));
    host.machine().clock().drift(host.random().nextDouble(-50, 50));
    var elections = new Elections(host, catalog.viewFrom(host.self().id()), Algorithm.BULLY);
    return RingClock.start(host, SimulatedChord.start(host), elections);
  }

  private static double spreadMillis(List<RingClock> clocks) {
    var micros = clocks.stream().map(RingClock::nowMicros).flatMapToLong(OptionalLong::stream);
    var times = micros.summaryStatistics();
    return times.getCount() < clocks.size()
        ? Double.POSITIVE_INFINITY
        : (double) (times.getMax() - times.getMin()) / 1e3;
  }
}
