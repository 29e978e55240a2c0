package dev.strum.ring.clock;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.strum.proto.RingTime.Backing;
import dev.strum.ring.NodeId;
import dev.strum.ring.Peer;
import dev.strum.ring.election.Leadership;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class TimeServerTest {
  private static final long SECOND = 1_000_000;
  private static final long YEAR = 365 * 86_400 * SECOND;

  private final TimeServer server =
      new TimeServer(
          new Leadership(new Peer(new NodeId(1), "a", "a:1", 1), 1), null, new Line(0, 0, 0));

  @Test
  void itFollowsTheMedianForMonthsWithABadOscillatorAndAWildClock() {
    server.steer(0, List.of(0L, 0L, 0L), false);
    long worstMicros = 0;
    for (long second = 1; second <= Duration.ofDays(62).toSeconds(); second++) {
      long trueOffset = -second * 100;
      server.steer(second * SECOND, List.of(YEAR, trueOffset, trueOffset - SECOND), false);
      worstMicros = Math.max(worstMicros, Math.abs(offsetAt(second) - trueOffset));
    }
    assertThat(worstMicros).isLessThan(25_000);
  }

  @Test
  void aMedianThatMovesALittleIsApproachedWithoutAStep() {
    server.steer(0, List.of(0L, 0L, 0L), false);
    for (long second = 1; second <= 7_200; second++) {
      long before = offsetAt(second - 1);
      server.steer(second * SECOND, List.of(0L, SECOND, SECOND), false);
      assertThat(offsetAt(second) - before).isBetween(0L, 200L);
    }
    assertThat(offsetAt(7_200)).isCloseTo(SECOND, within(200L));
  }

  @Test
  void twoClocksThatDisagreeStartNoTime() {
    server.steer(0, List.of(0L, YEAR), false);

    assertThat(server.estimate().backing()).isEqualTo(Backing.NONE);
  }

  @Test
  void twoClocksThatAreBothSetMoveTheTime() {
    server.steer(0, List.of(0L, 0L), false);
    server.steer(SECOND, List.of(YEAR, 0L), false);
    assertThat(offsetAt(1)).isZero();

    server.steer(2 * SECOND, List.of(YEAR, YEAR), false);
    assertThat(offsetAt(2)).isEqualTo(YEAR);
  }

  private long offsetAt(long second) {
    return server.estimate().line().offsetAt(second * SECOND);
  }
}
