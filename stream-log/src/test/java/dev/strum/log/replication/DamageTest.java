package dev.strum.log.replication;

import static dev.strum.log.replication.LogRing.send;
import static org.assertj.core.api.Assertions.assertThat;

import dev.strum.log.LogId;
import dev.strum.ring.simulation.Machine;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Logs on a node that starts with a damaged store. */
class DamageTest {
  @ParameterizedTest
  @ValueSource(ints = {2, 3, 5})
  void itsCopiesAreMadeAfreshFromTheOthers(int nodes) {
    var ring = new LogRing(nodes, nodes);
    List<LogId> logs = ring.create(20);
    logs.forEach(log -> ring.ask(log, "append a"));
    var victim = ring.inSync(logs.get(0)).get(0);

    restartDamaged(ring, victim);
    ring.awaitAll(logs.stream().map(log -> send(victim, log, "append b")).toList());
    ring.poll("it is discarded", () -> !ring.stores.isDamaged(victim.id()));

    ring.awaitSettled(logs);
    assertThat(ring.onDisk(victim, logs.get(0), 0)).startsWith("a").endsWith("b");
  }

  @Test
  void itIsNotEmptiedWhileTheOtherCopiesAreAway() {
    var ring = new LogRing(1, 3);
    LogId log = ring.create();
    ring.ask(log, "append a");
    var inSync = ring.inSync(log);
    inSync.subList(1, 3).forEach(Machine::crash);

    restartDamaged(ring, inSync.get(0));
    ring.runForSeconds(30);
    assertThat(ring.onDisk(inSync.get(0), log, 0)).containsExactly("a");

    inSync.subList(1, 3).forEach(Machine::restart);
    ring.poll("it is discarded", () -> !ring.stores.isDamaged(inSync.get(0).id()));
    assertThat(ring.ask(log, "read 0")).isEqualTo("a");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void aRingWithNoSoundCopyGoesOnWithWhatItHas(int nodes) {
    var ring = new LogRing(1, nodes);
    LogId log = ring.create();
    ring.ask(log, "append a");

    ring.simulation.machines().forEach(machine -> restartDamaged(ring, machine));

    assertThat(ring.ask(log, "read 0")).isEqualTo("a");
  }

  private static void restartDamaged(LogRing ring, Machine<?> machine) {
    ring.stores.damage(machine.id());
    machine.restart();
  }
}
