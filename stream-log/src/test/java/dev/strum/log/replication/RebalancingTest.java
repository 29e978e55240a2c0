package dev.strum.log.replication;

import static dev.strum.log.replication.LogRing.PATIENCE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strum.log.LogId;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Logs while nodes come and go. */
class RebalancingTest {
  @Test
  void logsMadeOnARingOfOneSpreadAsNodesJoin() {
    var ring = new LogRing(1, 1);
    List<LogId> logs = fill(ring);
    for (int nodes = 2; nodes <= 6; nodes++) {
      ring.simulation.add();
      ring.awaitSettled(logs);
    }
  }

  @Test
  void aSilentNodeIsReplacedOnlyAfterAGrace() {
    var ring = new LogRing(1, 5);
    List<LogId> logs = fill(ring);
    LogId log = logs.get(0);
    ring.inSync(log).get(1).crash();
    ring.runForSeconds(8);
    assertThat(ring.holders(log)).hasSize(2);
    ring.awaitSettled(logs);
    assertThat(ring.holders(log)).hasSize(3);
  }

  @Test
  void aForgottenNodeIsReplacedAtOnce() {
    var ring = new LogRing(1, 4);
    List<LogId> logs = fill(ring);
    var dead = ring.any();
    dead.crash();
    var node = ring.any().program();
    ring.simulation.await(node.forget(dead.id()));
    ring.simulation.await(node.awaitRelease(dead.id(), Duration.ofSeconds(2)));
    logs.forEach(log -> assertThat(ring.inSync(log)).hasSize(3));
    ring.awaitSettled(logs);
  }

  @Test
  void aForgottenNodeThatReturnsTakesItsPlaceAgain() {
    var ring = new LogRing(1, 3);
    List<LogId> logs = fill(ring);
    var away = ring.any();
    away.pause(Duration.ofSeconds(20));
    ring.simulation.await(ring.any().program().forget(away.id()));
    ring.runForSeconds(20);
    ring.awaitSettled(logs);
  }

  @Test
  void aFullNodeIsGivenNoCopies() {
    var ring = new LogRing(1, 3);
    List<LogId> logs = fill(ring);
    var newcomer = ring.simulation.add();
    ring.stores.setFull(newcomer.id(), true);
    ring.runForSeconds(20);
    assertThat(ring.simulation.await(newcomer.program().status()).logs()).isZero();
    ring.stores.setFull(newcomer.id(), false);
    ring.awaitSettled(logs);
  }

  @Test
  void aFullNodeThatHasDroppedOutStillFreesWhatIsTrimmed() {
    var ring = new LogRing(1, 3);
    LogId log = ring.create();
    List.of("a", "b").forEach(text -> ring.ask(log, "append " + text));
    var full = ring.inSync(log).get(2);
    ring.stores.setFull(full.id(), true);
    full.crash();
    ring.ask(log, "append c");
    full.restart();

    ring.ask(log, "trim 2");
    ring.runForSeconds(30);

    assertThat(ring.onDisk(full, log, 0)).isEmpty();
    assertThat(ring.onDisk(full, log, 1)).containsExactly("b");
    ring.stores.setFull(full.id(), false);
    ring.awaitSettled(List.of(log));
  }

  @Test
  void nodesRetireOneByOneUntilTheLastCannot() {
    var ring = new LogRing(1, 4);
    List<LogId> logs = fill(ring);
    for (int left = 3; left >= 1; left--) {
      var leaver = ring.any();
      ring.simulation.await(leaver.program().handOver(PATIENCE));
      for (LogId log : logs) {
        assertThat(ring.inSync(log)).hasSize(left).doesNotContain(leaver);
      }
      // The modelled catalog hands nothing over, so the node stays up for its sake.
      ring.retired.add(leaver);
      ring.awaitSettled(logs);
    }
    assertThatThrownBy(() -> ring.simulation.await(ring.any().program().handOver(PATIENCE)))
        .hasMessageContaining("no other node is left");
    ring.ask(logs.get(0), "append more");
  }

  @Test
  void aNodeCannotRetireIfThatWouldLeaveOneCopy() {
    var ring = new LogRing(1, 3);
    List<LogId> logs = fill(ring);
    ring.requireDisks(2);
    var dead = ring.any();
    dead.crash();
    ring.runForSeconds(3);
    var handOver = ring.any().program().handOver(Duration.ofSeconds(20));
    ring.runForSeconds(15);
    logs.forEach(log -> ring.ask(log, "append more"));
    assertThatThrownBy(() -> ring.simulation.await(handOver))
        .hasMessageContaining("20 of its copies");
    dead.restart();
    ring.awaitSettled(logs);
  }

  private static List<LogId> fill(LogRing ring) {
    List<LogId> logs = ring.create(20);
    logs.forEach(log -> ring.ask(log, "append " + log));
    ring.runForSeconds(5);
    return logs;
  }
}
