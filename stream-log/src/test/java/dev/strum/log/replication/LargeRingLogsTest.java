package dev.strum.log.replication;

import static java.util.Comparator.comparing;
import static org.assertj.core.api.Assertions.assertThat;

import dev.strum.log.LogId;
import dev.strum.proto.Parcel.ProtocolCase;
import dev.strum.ring.simulation.Machine;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A ring on which most nodes know nothing of a given log. */
class LargeRingLogsTest {
  private static final int NODES = 60;

  private final LogRing ring = new LogRing(1, NODES);
  private final List<LogId> logs = ring.create(2 * NODES);

  @Test
  void aNodeThatHasAskedEveryLogSoonProbesOnlyItsNeighboursAgain() {
    Machine<ReplicatedLogs> asker = ring.any();
    ring.awaitAll(logs.stream().map(log -> LogRing.send(asker, log, "append r")).toList());
    long atFirst = probesInASecond(asker);

    ring.runForSeconds(65);

    assertThat(probesInASecond(asker)).isLessThan(atFirst / 2);
    assertThat(ring.simulation.await(asker.program().list(LogRing.KIND)))
        .hasSizeLessThan(logs.size() * 2 / 3);
  }

  @Test
  void anyNodeCanWaitUntilAForgottenOnesCopiesAreReplaced() {
    Machine<ReplicatedLogs> dead = ring.inSync(logs.get(0)).get(0);
    dead.crash();
    ReplicatedLogs far =
        ring.simulation.live().stream()
            .min(
                comparing(
                    node -> dead.id().plus(Long.MIN_VALUE).distanceTo(node.id()),
                    Long::compareUnsigned))
            .orElseThrow()
            .program();

    ring.simulation.await(far.forget(dead.id()));
    ring.simulation.await(far.awaitRelease(dead.id(), LogRing.PATIENCE));

    assertThat(logs).noneMatch(log -> ring.inSync(log).contains(dead));
  }

  @Test
  void aNewLogIsNotLeftToNodesThatItsMakerHasNotSeenDie() {
    LogId log = new LogId(LogRing.KIND, "new");
    Machine<ReplicatedLogs> maker = ring.simulation.add();
    for (int deaths = 0; deaths < 3; deaths++) {
      ring.followers(log).get(0).crash();
      ring.runForSeconds(5);
    }

    ring.simulation.await(maker.program().create(log));

    assertThat(ring.inSync(log)).allMatch(Machine::isLive);
  }

  private long probesInASecond(Machine<?> node) {
    long before = ring.simulation.network().sent(node.id(), ProtocolCase.ELECTION);
    ring.runForSeconds(1);
    return ring.simulation.network().sent(node.id(), ProtocolCase.ELECTION) - before;
  }
}
