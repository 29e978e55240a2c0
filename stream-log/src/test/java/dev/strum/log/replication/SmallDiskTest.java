package dev.strum.log.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strum.log.LogId;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A node whose disk cannot hold its share of the logs. */
class SmallDiskTest {
  private static final int RECORD_BYTES = 1 << 20;

  @Test
  void aNewcomerThatFillsUpIsRecruitedEverMoreRarelyUntilItRestarts() {
    var ring = new LogRing(1, 3);
    var newcomer = ring.simulation.add();
    LogId log =
        IntStream.iterate(0, index -> index + 1)
            .mapToObj(index -> new LogId(LogRing.KIND, "l" + index))
            .filter(each -> ring.followers(each).contains(newcomer))
            .findFirst()
            .orElseThrow();
    newcomer.crash();
    ring.runForSeconds(15);
    ring.simulation.await(ring.any().program().create(log));
    for (int record = 0; record < 10; record++) {
      ring.ask(log, "append " + "x".repeat(RECORD_BYTES));
    }
    ring.runForSeconds(15);
    // The backlog is to take longer than the news of a full disk.
    ring.simulation.network().delay(Duration.ofMillis(100), Duration.ofMillis(1));
    ring.stores.limit(newcomer.id(), RECORD_BYTES);
    newcomer.restart();

    int recruitments = 0;
    boolean wasHolder = false;
    for (int step = 0; step < 720; step++) {
      ring.simulation.runFor(Duration.ofMillis(250));
      boolean isHolder = ring.holders(log).contains(newcomer);
      recruitments += isHolder && !wasHolder ? 1 : 0;
      wasHolder = isHolder;
    }
    assertThat(recruitments).as("in three minutes").isEqualTo(2);

    newcomer.crash();
    ring.stores.setFull(newcomer.id(), false);
    newcomer.restart();
    ring.awaitSettled(List.of(log));
  }

  @Test
  void aNodeThatWasFullTakesCopiesAtOnceIfNoOtherCan() {
    var ring = new LogRing(1, 3);
    var crowded = ring.inSync(ring.create()).get(0);
    ring.stores.setFull(crowded.id(), true);
    ring.runForSeconds(2);
    var early = new LogId(LogRing.KIND, "early");
    ring.simulation.await(crowded.program().create(early));
    assertThat(ring.inSync(early)).hasSize(2);

    ring.stores.setFull(crowded.id(), false);
    ring.runForSeconds(2);
    var late = new LogId(LogRing.KIND, "late");
    ring.simulation.await(crowded.program().create(late));

    assertThat(ring.inSync(early)).hasSize(3);
    assertThat(ring.inSync(late)).hasSize(3);
  }
}
