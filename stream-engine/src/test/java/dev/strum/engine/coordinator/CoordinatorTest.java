package dev.strum.engine.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strum.engine.query.QueryStatus;
import dev.strum.engine.query.QueryStatus.State;
import dev.strum.ring.simulation.Machine;
import dev.strum.ring.simulation.Seeds;
import java.time.Duration;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** What a query costs and how soon it recovers, in simulated time. */
class CoordinatorTest {
  private static final Duration RECOVERY_LIMIT = Duration.ofSeconds(5);

  @Test
  void anIdleQueryWritesNothing() {
    var trial = new Trial(new QueryRing(1, 3), 60, Duration.ofSeconds(1));
    QueryRing ring = trial.ring;
    ring.simulation.runFor(Duration.ofSeconds(40));
    long writes = ring.stores.flushes() + ring.sites.catalog().writes();

    ring.simulation.runFor(Duration.ofSeconds(30));

    assertThat(ring.stores.flushes() + ring.sites.catalog().writes()).isEqualTo(writes);
    assertThat(ring.status(Trial.NAME).waitingFor()).get().asString().contains("watermark");
  }

  @Test
  void aQueryCommitsAgainSoonAfterAnyNodeDies() {
    Seeds.forEach(12, seed -> recover(seed, Machine::crash));
  }

  @Test
  void aQueryCommitsAgainSoonAfterAnyNodePauses() {
    Seeds.forEach(12, seed -> recover(seed, node -> node.pause(Duration.ofSeconds(30))));
  }

  private static void recover(long seed, Consumer<Machine<?>> fault) {
    var trial = new Trial(new QueryRing(seed, 3), 60, Duration.ofSeconds(6));
    QueryRing ring = trial.ring;
    ring.simulation.runFor(Duration.ofSeconds(2));
    QueryStatus before = ring.status(Trial.NAME);
    String victim =
        seed % 2 == 0
            ? before.coordinator().orElseThrow()
            : ring.simulation.anyOf(before.tasks()).node();

    fault.accept(ring.named(victim));
    ring.simulation.runFor(RECOVERY_LIMIT);

    QueryStatus after = ring.status(Trial.NAME);
    assertThat(after.state()).as("%s", after).isEqualTo(State.RUNNING);
    assertThat(after.epoch()).isGreaterThan(before.epoch());
    assertThat(after.tasks()).noneMatch(task -> task.node().equals(victim));
    trial.finish();
  }
}
