package dev.strum.log.replication;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import org.junit.jupiter.api.Test;

class TailsTest {
  /** With its overhead, it costs 1,000 bytes. */
  private static final ByteString RECORD = ByteString.copyFrom(new byte[936]);

  private final Tails tails = new Tails(10_000);
  private final Tails.Tail kept = tails.open(0);
  private final Tails.Tail expiring = tails.open(0);

  @Test
  void trimmedRecordsLeaveTheCacheAndPushNoOthersOut() {
    append(kept, 5);
    for (int round = 0; round < 100; round++) {
      append(expiring, 3);
      expiring.trim(expiring.end() - 1);
    }
    assertThat(tails.cachedBytes()).isEqualTo(6000);
    assertThat(kept.start()).isZero();
  }

  @Test
  void theOldestGoFirstAmongThoseThatAreLeft() {
    append(expiring, 2);
    append(kept, 8);
    expiring.close();
    assertThat(tails.cachedBytes()).isEqualTo(8000);

    append(kept, 5);
    assertThat(kept.start()).isEqualTo(3);
    assertThat(kept.read(3, 13, Integer.MAX_VALUE)).hasSize(10);
  }

  private static void append(Tails.Tail tail, int count) {
    for (int record = 0; record < count; record++) {
      tail.add(RECORD);
    }
    tail.markDurable(tail.end());
  }
}
