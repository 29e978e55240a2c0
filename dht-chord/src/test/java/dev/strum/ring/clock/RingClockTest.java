package dev.strum.ring.clock;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.google.common.collect.MoreCollectors;
import dev.strum.ring.clock.ClockStatus.State;
import dev.strum.ring.election.Algorithm;
import dev.strum.ring.election.Leadership;
import dev.strum.ring.simulation.Faults;
import dev.strum.ring.simulation.Machine;
import dev.strum.ring.simulation.Seeds;
import dev.strum.ring.simulation.SimulatedClock;
import dev.strum.ring.simulation.SimulatedElection;
import dev.strum.ring.simulation.Simulation;
import java.time.Duration;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class RingClockTest {
  private static final int SEEDS = 10;
  private static final Duration GLANCE = ofMillis(50);
  private static final long YEARS_IN_DAYS = 2_000;

  private final Map<RingClock, Long> lastReadings = new HashMap<>();

  @ParameterizedTest
  @ValueSource(ints = {2, 5, 40})
  void clocksASecondApartComeWithinTwoMillisecondsAndStayThere(int size) {
    Seeds.forEach(
        SEEDS / 2,
        seed -> {
          var simulation = SimulatedClock.ring(seed, Algorithm.BULLY, size);
          SimulatedClock.awaitAgreement(simulation, ofSeconds(10));
          assertThat(watch(simulation, ofSeconds(90))).isLessThan(2_000);
        });
  }

  @Test
  void inALargeRingNoNodeServesMoreThanAFew() {
    var agreement = SimulatedClock.measure(0, 100);
    assertThat(agreement.settling()).isLessThan(ofSeconds(15));
    assertThat(agreement.spreadMicros()).isLessThan(2_000);
    assertThat(agreement.busiestParcelsPerSecond()).isLessThan(2 * Clients.MAX_COUNT);
  }

  @ParameterizedTest
  @EnumSource
  void theTimeCarriesOnThroughChangesOfServer(Algorithm algorithm) {
    Seeds.forEach(
        SEEDS / 2,
        seed -> {
          var simulation = SimulatedClock.ring(seed, algorithm, seed % 2 == 0 ? 6 : 25);
          simulation.runFor(ofSeconds(20));
          for (int change = 0; change < 3; change++) {
            Leadership old = server(simulation);
            long leadMicros = leadMicros(simulation);
            SimulatedElection.machineOf(simulation, old).crash();

            assertThat(watch(simulation, ofSeconds(15))).isLessThan(2_000);
            assertThat(server(simulation).epoch()).isGreaterThan(old.epoch());
            assertThat(leadMicros(simulation)).isCloseTo(leadMicros, within(7_000L));
          }
        });
  }

  @Test
  void aNewcomerThatIsElectedCarriesOnTheRingsTime() {
    int newServers = 0;
    for (long seed = 0; seed < SEEDS; seed++) {
      var simulation = SimulatedClock.world(seed, Algorithm.RANDOM, machine -> {});
      grow(simulation, 3);
      SimulatedElection.machineOf(simulation, server(simulation)).crash();
      var newcomer = simulation.add();
      // A time begun afresh would now be a second later.
      simulation.live().forEach(machine -> machine.clock().skew(ofSeconds(1)));

      watch(simulation, ofSeconds(15));

      assertAllTrue(simulation, simulation.programs());
      newServers += server(simulation).leader().equals(newcomer.peer()) ? 1 : 0;
    }
    assertThat(newServers).isPositive();
  }

  @Test
  void theErrorBoundIsTrueAndTimeNeverGoesBackInAStorm() {
    var faults = EnumSet.complementOf(EnumSet.of(Faults.Kind.DEATH, Faults.Kind.SKEW));
    Seeds.forEach(
        3 * SEEDS,
        seed -> {
          var simulation = SimulatedClock.ring(seed, Algorithm.RING, seed % 5 == 0 ? 22 : 5);
          simulation.runFor(ofSeconds(10));
          checkOften(simulation);
          Faults.storm(simulation, ofSeconds(40), faults);
          simulation.runFor(ofSeconds(40));
          assertThat(watch(simulation, ofSeconds(5))).isLessThan(2_000);
        });
  }

  @Test
  void theErrorBoundCoversALopsidedNetwork() {
    var simulation = SimulatedClock.ring(0, Algorithm.BULLY, 5);
    simulation.network().straggle(0.9, ofMillis(40));
    simulation.runFor(ofSeconds(5));

    assertThat(watch(simulation, ofSeconds(60))).isBetween(2_000L, 40_000L);
  }

  @ParameterizedTest
  @ValueSource(longs = {-YEARS_IN_DAYS, YEARS_IN_DAYS})
  void aWildNewcomerIsNeverShownItsOwnTime(long days) {
    var simulation = world(0, 3, days);
    grow(simulation, 3);
    RingClock wild = simulation.add().program();
    simulation.invariant("it shows no time or the true one", () -> isTrueOrEmpty(simulation, wild));
    assertThat(wild.nowMicros()).isEmpty();

    simulation.runFor(ofSeconds(10));

    assertAllTrue(simulation, simulation.programs());
    assertThat(wild.status().offsetMicros()).isCloseTo(-days * 86_400_000_000L, within(2_000L));
  }

  @ParameterizedTest
  @ValueSource(longs = {-YEARS_IN_DAYS, YEARS_IN_DAYS})
  void aServerWhoseClockJumpsIsOutvotedEvenWhileCutOff(long days) {
    for (int size : new int[] {2, 3, 4, 5}) {
      var simulation = world(size, -1, 0);
      grow(simulation, size);
      var server = SimulatedElection.machineOf(simulation, server(simulation));

      server.clock().skew(ofDays(days));
      watch(simulation, ofSeconds(30));
      simulation.network().partition(List.of(server.id()));
      watch(simulation, ofSeconds(30));
      simulation.network().heal();
      watch(simulation, ofSeconds(30));

      assertAllTrue(simulation, simulation.programs());
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {-YEARS_IN_DAYS, YEARS_IN_DAYS})
  void aWildNodeElectedWhenAllRestartStartsFromTheMedian(long days) {
    int wildServers = 0;
    for (long seed = 0; seed < SEEDS; seed++) {
      var simulation = world(seed, 2, days);
      grow(simulation, 3);
      simulation.machines().forEach(Machine::restart);
      simulation.invariantOfEach(
          "it shows no time or the true one", clock -> isTrueOrEmpty(simulation, clock));

      simulation.runFor(ofSeconds(15));

      assertAllTrue(simulation, simulation.programs());
      wildServers += server(simulation).leader().name().equals("n2") ? 1 : 0;
    }
    assertThat(wildServers).isPositive();
  }

  @Test
  void aFounderInThePastIsDisputedByASecondNodeAndCorrectedByAThird() {
    var simulation = foundWildly(-YEARS_IN_DAYS);

    assertAllTrue(simulation, simulation.programs());
  }

  @Test
  void aFounderThatShowedTheFutureShowsNoTimeUntilItRestarts() {
    var simulation = foundWildly(YEARS_IN_DAYS);
    var founder = simulation.machines().get(0);

    assertThat(founder.program().status().state()).isEqualTo(State.AHEAD);
    assertThat(founder.program().nowMicros()).isEmpty();
    assertAllTrue(simulation, simulation.programs().subList(1, 3));

    founder.restart();
    simulation.runFor(ofSeconds(10));
    assertAllTrue(simulation, simulation.programs());
  }

  @Test
  void aRingOfOneFollowsItsSystemClockButNeverBack() {
    var simulation = world(0, 0, -YEARS_IN_DAYS);
    var alone = simulation.add();
    simulation.runFor(ofSeconds(1));
    assertThat(alone.program().nowMicros()).hasValue(alone.host().systemMicros());

    alone.clock().skew(ofDays(YEARS_IN_DAYS));
    watch(simulation, ofSeconds(2));
    assertAllTrue(simulation, simulation.programs());

    alone.clock().skew(ofSeconds(-20));
    watch(simulation, ofSeconds(10));
    assertThat(alone.program().status().state()).isEqualTo(State.AHEAD);
    watch(simulation, ofSeconds(12));
    assertThat(alone.program().nowMicros()).hasValue(alone.host().systemMicros());
  }

  @Test
  void theRingKeepsToTheMedianThoughItsServerRunsFast() {
    var simulation = world(0, -1, 0);
    grow(simulation, 3);
    SimulatedElection.machineOf(simulation, server(simulation)).clock().drift(100);

    simulation.runFor(ofHours(1));

    // Left alone, it would have gained 360 ms.
    assertThat(leadMicros(simulation)).isCloseTo(0, within(25_000L));
    assertThat(watch(simulation, ofMinutes(1))).isLessThan(2_000);
  }

  /** Starts a wild node, then two sound ones, with readers on each throughout. */
  private Simulation<RingClock> foundWildly(long days) {
    var simulation = world(0, 0, days);
    var founder = simulation.add();
    watch(simulation, ofSeconds(5));
    assertThat(founder.program().nowMicros()).hasValue(founder.host().systemMicros());

    RingClock second = simulation.add().program();
    simulation.invariant(
        "it shows no time or the true one", () -> isTrueOrEmpty(simulation, second));
    watch(simulation, ofSeconds(20));
    assertThat(second.status().state()).isEqualTo(State.DISPUTED);

    simulation.add();
    simulation.runFor(ofSeconds(10));
    return simulation;
  }

  /** All clocks are true but one machine's. */
  private static Simulation<RingClock> world(long seed, int wildIndex, long days) {
    return SimulatedClock.world(
        seed,
        Algorithm.BULLY,
        machine -> {
          if (machine.peer().name().equals("n" + wildIndex)) {
            machine.clock().skew(ofDays(days));
          }
        });
  }

  private static void grow(Simulation<RingClock> simulation, int count) {
    for (int added = 0; added < count; added++) {
      simulation.add();
    }
    simulation.runFor(ofSeconds(15));
  }

  /** Runs with {@link #check} at every glance, and gives the widest spread. */
  private long watch(Simulation<RingClock> simulation, Duration length) {
    long spreadMicros = 0;
    for (long glance = 0; glance < length.dividedBy(GLANCE); glance++) {
      simulation.runFor(GLANCE);
      check(simulation);
      spreadMicros = Math.max(spreadMicros, SimulatedClock.spreadMicros(simulation));
    }
    return spreadMicros;
  }

  private void checkOften(Simulation<RingClock> simulation) {
    check(simulation);
    simulation.schedule(GLANCE, () -> checkOften(simulation));
  }

  /** No reading has fallen, and each is as near to its server's as the two say. */
  private void check(Simulation<RingClock> simulation) {
    for (RingClock clock : simulation.programs()) {
      if (clock.nowMicros().isEmpty()) {
        continue;
      }
      long timeMicros = clock.nowMicros().getAsLong();
      if (lastReadings.getOrDefault(clock, Long.MIN_VALUE) > timeMicros) {
        throw new AssertionError("time has gone back to " + timeMicros);
      }
      lastReadings.put(clock, timeMicros);

      ClockStatus status = clock.status();
      var server = SimulatedElection.machineOf(simulation, status.server().orElseThrow());
      ClockStatus truth = server.program().status();
      if (server.isLive() && truth.server().equals(status.server())) {
        long errorMicros =
            Math.abs(server.host().systemMicros() + truth.offsetMicros() - timeMicros);
        if (errorMicros > status.errorBoundMicros() + truth.errorBoundMicros()) {
          throw new AssertionError(status + " is " + errorMicros + " µs from " + truth);
        }
      }
    }
  }

  private static Leadership server(Simulation<RingClock> simulation) {
    var named = simulation.programs().stream().map(clock -> clock.status().server()).distinct();
    return named.collect(MoreCollectors.onlyElement()).orElseThrow();
  }

  /** How far the ring is ahead of the true time. */
  private static long leadMicros(Simulation<RingClock> simulation) {
    return simulation.programs().get(0).nowMicros().orElseThrow() - simulation.nowMicros();
  }

  private static boolean isTrueOrEmpty(Simulation<?> simulation, RingClock clock) {
    return Math.abs(clock.nowMicros().orElse(simulation.nowMicros()) - simulation.nowMicros())
        < 5_000;
  }

  private static void assertAllTrue(Simulation<?> simulation, List<RingClock> clocks) {
    for (RingClock clock : clocks) {
      assertThat(clock.nowMicros().orElseThrow()).isCloseTo(simulation.nowMicros(), within(5_000L));
    }
  }
}
