package dev.strum.log.replication;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.strum.log.LogId;
import dev.strum.log.replication.Custody.Extent;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class CustodyTest {
  private static final long HOLDER = 7;

  private final LogRing ring = new LogRing(1, 3);
  private final LogId log = ring.create();

  @Test
  void trimmingWaitsUntilEveryHoldIsReleasedOrHasLapsed() {
    List.of("a", "b", "c").forEach(text -> ring.ask(log, "append " + text));
    assertThat(hold(Duration.ZERO)).isEqualTo(new Extent(0, 3));
    call(custody -> custody.hold(log, HOLDER + 1, Duration.ZERO));
    ring.ask(log, "trim 1");
    call(custody -> custody.release(log, HOLDER + 1));
    assertThat(read(0, 2)).isEqualTo(records("a", "b"));

    ring.simulation.runFor(Custody.LEASE);
    assertThatThrownBy(() -> read(0, 2)).hasMessageContaining("has freed records");
    assertThat(hold(Duration.ZERO)).isEqualTo(new Extent(2, 3));
  }

  @Test
  void aPauseHoldsUpTheStewardUntilItIsEndedOrOver() {
    hold(Duration.ofSeconds(3));
    CompletableFuture<String> appended = LogRing.send(ring.any(), log, "append a");
    ring.runForSeconds(1);
    assertThat(hold(Duration.ZERO)).isEqualTo(new Extent(0, 0));
    assertThat(ring.timeOf(() -> ring.simulation.await(appended)))
        .isLessThan(Duration.ofSeconds(1));

    hold(Duration.ofSeconds(3));
    assertThat(ring.timeOf(() -> ring.ask(log, "append b")))
        .isBetween(Duration.ofSeconds(2), Duration.ofSeconds(4));
  }

  @Test
  void aLogIsFilledFromAnyOffsetThroughRepeatsAndAFailover() {
    fill(100, "a", "b");
    ring.inSync(log).get(0).crash();
    fill(100, "a", "b", "c");
    assertThatThrownBy(() -> fill(104, "e")).hasMessageContaining("lacks the records before 104");
    fill(103, "d");

    assertThat(hold(Duration.ZERO)).isEqualTo(new Extent(100, 104));
    for (var copy : ring.inSync(log)) {
      assertThat(ring.onDisk(copy, log, 100)).containsExactly("a", "b", "c", "d");
    }
  }

  @Test
  void aLogInUseIsNotFilled() {
    ring.ask(log, "append a");
    assertThatThrownBy(() -> fill(0, "x", "y")).hasMessageContaining("is in use already");
  }

  private Extent hold(Duration pause) {
    return call(custody -> custody.hold(log, HOLDER, pause));
  }

  private List<ByteString> read(long from, long to) {
    return call(custody -> custody.read(log, from, to));
  }

  private void fill(long firstOffset, String... texts) {
    call(custody -> custody.fill(log, firstOffset, records(texts)));
  }

  private <T> T call(Function<Custody, CompletableFuture<T>> request) {
    return ring.simulation.await(request.apply(ring.any().program().custody()));
  }

  private static List<ByteString> records(String... texts) {
    return Arrays.stream(texts).map(ByteString::copyFromUtf8).toList();
  }
}
