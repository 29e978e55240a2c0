package dev.strum.log.replication;

import static dev.strum.log.replication.LogRing.send;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.strum.log.LogId;
import dev.strum.ring.simulation.Machine;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Logs while nodes fail. */
class FailoverTest {
  private static final Duration FAILOVER = Duration.ofMillis(2500);

  private final LogRing ring = new LogRing(1, 3);

  enum Fault {
    CRASH,
    PAUSE;

    void strike(Machine<?> machine) {
      switch (this) {
        case CRASH -> machine.crash();
        case PAUSE -> machine.pause(Duration.ofSeconds(30));
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void aThousandLogsTakeWritesSoonAfterANodeFails(Fault fault) {
    var roomy = new LogRing(1, 3, 1 << 20, store -> store);
    List<LogId> logs = roomy.create(1000);
    roomy.runForSeconds(5);
    fault.strike(roomy.any());
    assertThat(
            roomy.timeOf(
                () ->
                    roomy.awaitAll(
                        logs.stream().map(log -> send(roomy.any(), log, "append a")).toList())))
        .isLessThan(FAILOVER);
  }

  @ParameterizedTest
  @EnumSource
  void anOpenPollMovesToTheNewPrimary(Fault fault) {
    LogId log = ring.create();
    var inSync = ring.inSync(log);
    var poll = send(inSync.get(2), log, "poll 0");
    ring.runForSeconds(1);
    fault.strike(inSync.get(0));
    var append = send(inSync.get(1), log, "append a");
    assertThat(ring.timeOf(() -> ring.awaitAll(List.of(append, poll)))).isLessThan(FAILOVER);
    assertThat(poll).isCompletedWithValue("a");
  }

  @Test
  void aPrimaryThatWakesWithoutNewsAcknowledgesAndConfirmsNothing() {
    LogId log = ring.create();
    ring.ask(log, "append a");
    var former = ring.inSync(log).get(0);
    former.pause(Duration.ofSeconds(30));
    var append = send(former, log, "append stale");
    var end = send(former, log, "end");
    assertThat(ring.ask(log, "append b")).isEqualTo("1");
    ring.awaitAll(List.of(append, end));
    assertThat(Long.parseLong(append.join())).isGreaterThan(1);
    assertThat(Long.parseLong(end.join())).isGreaterThan(1);
    ring.awaitSettled(List.of(log));
  }

  @Test
  void whatOnlyACutOffPrimaryHadIsTruncated() {
    LogId log = ring.create();
    ring.ask(log, "append a");
    var inSync = ring.inSync(log);
    var former = inSync.get(0);
    ring.simulation.network().partition(List.of(former.id()));
    var unanswered = Stream.of("x", "y").map(text -> send(former, log, "append " + text)).toList();
    ring.simulation.await(send(inSync.get(1), log, "append b"));
    assertThat(ring.onDisk(former, log, 0)).containsExactly("a", "x", "y");
    assertThat(unanswered).noneMatch(CompletableFuture::isDone);
    former.restart();
    ring.simulation.network().heal();
    ring.awaitSettled(List.of(log));
    assertThat(ring.onDisk(former, log, 0)).containsExactly("a", "b");
  }

  @Test
  void aBackupThatOnlyThePrimaryCannotReachIsLeftOut() {
    var larger = new LogRing(1, 5);
    LogId log = larger.create();
    larger.runForSeconds(5);
    var inSync = larger.inSync(log);
    var cut = List.of(inSync.get(0).id(), inSync.get(2).id());
    larger.simulation.network().block((from, to) -> cut.equals(List.of(from, to)));
    larger.simulation.await(send(inSync.get(1), log, "append a"));
    assertThat(larger.inSync(log)).hasSize(2);
  }

  @Test
  void nothingIsLostWhenAllNodesCrashAtOnce() {
    LogId log = ring.create();
    List.of("a", "b").forEach(text -> ring.ask(log, "append " + text));
    ring.simulation.machines().forEach(Machine::restartElsewhere);
    assertThat(ring.ask(log, "read 0")).isEqualTo("a,b");
  }

  @Test
  void aNodeThatWasLongAwayKeepsItsCopyAndCatchesUp() {
    LogId log = ring.create();
    ring.ask(log, "append a");
    var away = ring.inSync(log).get(0);
    away.crash();
    IntStream.range(0, 300).forEach(record -> ring.ask(log, "append r" + record));
    ring.runForSeconds(30);
    assertThat(ring.simulation.await(ring.any().program().status()).logsShortOfCopies()).isOne();
    away.restart();
    ring.simulation.invariant("it keeps its copy", () -> !ring.onDisk(away, log, 0).isEmpty());
    ring.awaitSettled(List.of(log));
    assertThat(ring.simulation.await(away.program().status()).logsShortOfCopies()).isZero();
  }

  @Test
  void aStuckLogHoldsBoundedMemoryAndSaysWhomItWaitsFor() {
    var pair = new LogRing(1, 2);
    LogId log = pair.create();
    pair.ask(log, "append a");
    var inSync = pair.inSync(log);
    inSync.get(1).crash();
    var request = ByteString.copyFromUtf8("append " + "x".repeat(1000));
    var appends =
        IntStream.range(0, 50)
            .mapToObj(each -> inSync.get(0).program().ask(log, request, Duration.ofSeconds(20)))
            .toList();
    assertThatThrownBy(() -> pair.awaitAll(appends))
        .hasMessageEndingWith(
            "unavailable: it waits for the copy on " + inSync.get(1).peer().name());
    assertThat(pair.stores.disk(inSync.get(0).id()).space().usedBytes())
        .isLessThan(2 * LogRing.TAIL_BYTES);
    inSync.get(1).restart();
    pair.ask(log, "append b");
  }
}
