package dev.strum.log.placement;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strum.proto.Parcel.ProtocolCase;
import dev.strum.ring.simulation.Machine;
import dev.strum.ring.simulation.SimulatedSites;
import dev.strum.ring.simulation.Simulation;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** How a node that is leaving seems to another, on a simulated ring. */
class RollTest {
  private final SimulatedSites sites = new SimulatedSites();
  private final Simulation<Roll> simulation =
      new Simulation<>(
          1,
          host -> {
            Roll roll = new Roll(sites.on(host), () -> {});
            var unused = roll.load();
            return roll;
          });
  private final Machine<Roll> watcher = simulation.add();
  private final Machine<Roll> leaver = simulation.add();

  @BeforeEach
  void beginToLeave() {
    simulation.add();
    leaver.program().setLeaving(true);
    simulation.runFor(Duration.ofSeconds(5));
  }

  @Test
  void itIsUpAgainAfterALongPause() {
    leaver.pause(Duration.ofSeconds(60));

    assertThat(healthAfter(55)).isEqualTo(Health.DEAD);
    assertThat(healthAfter(15)).isEqualTo(Health.SETTLED);
  }

  @Test
  void itIsNotProbedOnceItHasGoneAndNobodyAsksAboutIt() {
    leaver.crash();
    healthAfter(3);
    assertThat(probesInASecond()).isPositive();

    simulation.runFor(Duration.ofSeconds(45));

    assertThat(probesInASecond()).isZero();
  }

  private Health healthAfter(int seconds) {
    for (int second = 0; second < seconds; second++) {
      watcher.program().health(leaver.id());
      simulation.runFor(Duration.ofSeconds(1));
    }
    return watcher.program().health(leaver.id());
  }

  private long probesInASecond() {
    long before = simulation.network().sent(watcher.id(), ProtocolCase.ELECTION);
    simulation.runFor(Duration.ofSeconds(1));
    return simulation.network().sent(watcher.id(), ProtocolCase.ELECTION) - before;
  }
}
