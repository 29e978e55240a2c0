package dev.strum.node.topic;

import static dev.strum.node.topic.Allowances.SMALL_BYTES;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class AllowancesTest {
  private static final long QUARTER = 2 << 20;

  private final Allowances allowances = new Allowances(4 * QUARTER);

  @Test
  void oneSubscriberGetsAQuarterAtMost() {
    assertThat(allowances.raise(0, QUARTER + 1)).isZero();
    assertThat(allowances.raise(0, QUARTER)).isGreaterThanOrEqualTo(QUARTER);
  }

  @Test
  void largeQueuesLeaveHalfToSmallOnesAndGetMoreOnceOneShrinks() {
    long held = allowances.raise(0, QUARTER);
    assertThat(allowances.raise(0, QUARTER)).isZero();
    assertThat(allowances.raise(0, SMALL_BYTES)).isGreaterThanOrEqualTo(SMALL_BYTES);

    assertThat(allowances.lower(held, 0)).isZero();
    assertThat(allowances.raise(0, QUARTER)).isEqualTo(held);
  }

  @Test
  void smallQueuesTogetherStayWithinTheStore() {
    long all = 0;
    for (int subscriber = 0; subscriber < 1000; subscriber++) {
      all += allowances.raise(0, SMALL_BYTES);
    }
    assertThat(all).isBetween(3 * QUARTER, 4 * QUARTER);
  }
}
