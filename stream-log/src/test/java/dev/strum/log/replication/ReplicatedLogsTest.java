package dev.strum.log.replication;

import static dev.strum.log.replication.LogRing.KIND;
import static dev.strum.log.replication.LogRing.PATIENCE;
import static dev.strum.log.replication.LogRing.send;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.google.protobuf.ByteString;
import dev.strum.log.LogId;
import dev.strum.log.Logs;
import dev.strum.log.NoSuchLogException;
import dev.strum.log.placement.Placements;
import dev.strum.proto.LogPlacement;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Logs on a ring where no node fails. */
class ReplicatedLogsTest {
  private final LogRing ring = new LogRing(1, 3);

  @Test
  void aRecordIsOnAllThreeDisksWhenItIsAcknowledged() {
    LogId log = ring.create();
    ring.requireDisks(3);
    for (int record = 0; record < 100; record++) {
      assertThat(ring.ask(log, "append r" + record)).isEqualTo("" + record);
    }
    assertThat(ring.ask(log, "read 97")).isEqualTo("r97,r98,r99");
    assertThat(ring.ask(log, "read 0")).startsWith("r0,r1,").endsWith(",r99");
  }

  @Test
  void creatingALogAgainKeepsItsRecords() {
    LogId log = ring.create();
    ring.ask(log, "append a");
    ring.create();
    assertThat(ring.ask(log, "read 0")).isEqualTo("a");
    assertThat(ring.ledger.terms()).isOne();
  }

  @Test
  void theLargestRecordsGetThrough() {
    LogId log = ring.create();
    String request = "append " + "x".repeat(Logs.MAX_BYTES - "append ".length());
    ring.awaitAll(IntStream.range(0, 3).mapToObj(each -> send(ring.any(), log, request)).toList());
    assertThat(ring.ask(log, "end")).isEqualTo("3");
    assertThatThrownBy(() -> send(ring.any(), log, request + "x"))
        .isInstanceOf(IllegalArgumentException.class);
  }

  @Test
  void trimmingFreesEveryCopyAndOffsetsGoOnAfterARestart() {
    LogId log = ring.create();
    List.of("a", "b", "c").forEach(text -> ring.ask(log, "append " + text));
    ring.ask(log, "trim 0");
    ring.runForSeconds(1);
    for (var machine : ring.simulation.machines()) {
      assertThat(ring.stores.disk(machine.id()).space().usedBytes()).isZero();
      machine.restart();
    }
    assertThat(ring.ask(log, "append d")).isEqualTo("3");
  }

  @Test
  void aReadThatIsUnderWayOutlastsATrim() {
    LogId log = ring.create();
    IntStream.range(0, 200).forEach(record -> ring.ask(log, "append r" + record));
    var primary = ring.inSync(log).get(0);
    for (int kept = 190; kept > 100; kept -= 10) {
      var read = send(primary, log, "read 0");
      ring.awaitAll(List.of(read, send(primary, log, "trim " + kept)));
      assertThat(read.join()).startsWith("r" + (190 - kept) + ",").endsWith(",r199");
    }
  }

  @Test
  void aDroppedLogFailsItsAskersAndIsFreedEvenOnANodeThatWasAway() {
    LogId log = ring.create();
    ring.ask(log, "append a");
    var inSync = ring.inSync(log);
    var poll = send(inSync.get(1), log, "poll 1");
    inSync.get(2).crash();
    ring.simulation.await(inSync.get(0).program().drop(log));
    assertThatThrownBy(() -> ring.simulation.await(poll))
        .hasCauseInstanceOf(NoSuchLogException.class);
    inSync.get(2).restart();
    ring.runForSeconds(1);
    assertThat(ring.holders(log)).isEmpty();
  }

  @Test
  void aLogThatWasNeverMadeIsReportedAtOnce() {
    var answer = send(ring.any(), new LogId(KIND, "absent"), "end");
    ring.simulation.runFor(Duration.ofMillis(50));
    assertThatThrownBy(() -> answer.getNow("")).hasCauseInstanceOf(NoSuchLogException.class);
  }

  @Test
  void theAppendsOfManyLogsShareFlushesAndIdleLogsCostNothing() {
    var roomy = new LogRing(1, 3, 1 << 20, store -> store);
    List<LogId> logs = roomy.create(300);
    roomy.runForSeconds(5);
    long flushes = roomy.stores.flushes();
    var from = roomy.any();
    roomy.awaitAll(logs.stream().map(log -> send(from, log, "append a")).toList());
    assertThat(roomy.stores.flushes() - flushes).isLessThan(40);

    flushes = roomy.stores.flushes();
    long requests = roomy.sites.catalog().requests();
    roomy.runForSeconds(30);
    assertThat(roomy.stores.flushes()).isEqualTo(flushes);
    assertThat(roomy.sites.catalog().requests()).isEqualTo(requests);
  }

  @Test
  void aLogIsFullWhileAnyInSyncCopyIsAndStillTakesRecords() {
    LogId log = ring.create();
    for (var machine : ring.inSync(log)) {
      ring.stores.setFull(machine.id(), true);
      ring.runForSeconds(1);
      assertThat(ring.ask(log, "full")).isEqualTo("true");
      assertThat(ring.simulation.await(machine.program().status()).isFull()).isTrue();
      ring.ask(log, "append marker");
      ring.stores.setFull(machine.id(), false);
      ring.runForSeconds(1);
      assertThat(ring.ask(log, "full")).isEqualTo("false");
    }
  }

  @Test
  void theDaysUntilFullFollowFromTheGrowth() {
    LogId log = ring.create();
    var node = ring.any().program();
    assertThat(ring.simulation.await(node.status()).daysUntilFull()).isEmpty();
    for (int second = 0; second < 60; second++) {
      ring.ask(log, "append " + "x".repeat(100_000));
      ring.runForSeconds(1);
    }
    LogStatus status = ring.simulation.await(node.status());
    assertThat(status.daysUntilFull().orElseThrow())
        .isCloseTo(status.freeBytes() / 100_000.0 / 86_400, withinPercentage(5));
  }

  @Test
  void aPlacementInANewerFormatStopsTheNode() {
    ByteString newer = LogPlacement.newBuilder().setFormatVersion(2).build().toByteString();
    ring.sites.catalog().truth().put(Placements.key(new LogId(KIND, "new")), newer).join();
    assertThatThrownBy(() -> ring.simulation.runFor(PATIENCE))
        .hasMessageContaining("logs/test/new in the catalog was written by a newer Strum");
  }
}
