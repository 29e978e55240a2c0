package dev.strum.node.door;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class ByteBudgetTest {
  private static final int MIB = 1 << 20;

  private final ByteBudget budget = new ByteBudget(MIB);

  @Test
  void sendersWaitInTurnWhileTheBudgetIsSpent() {
    ByteBudget.Share first = budget.admit(MIB).join();
    var second = budget.admit(MIB);
    var third = budget.admit(MIB / 2);
    assertThat(second).isNotDone();

    first.release();
    first.release();
    assertThat(second).isDone();
    assertThat(third).isNotDone();

    second.join().release();
    assertThat(third).isDone();
  }

  @Test
  void smallRequestsPassBulkOnesButNotWithoutEnd() {
    ByteBudget.Share bulk = budget.admit(MIB).join();
    assertThat(budget.admit(MIB)).isNotDone();
    assertThat(budget.admit(100)).isDone();

    bulk.grow(MIB);
    assertThat(budget.admit(100)).isNotDone();
  }

  @Test
  void aRequestThatWouldFarOverrunIsRefusedAndLeaksNothing() {
    ByteBudget.Share share = budget.admit(MIB).join();
    share.grow(MIB);
    assertThatThrownBy(() -> share.grow(2 * MIB)).isInstanceOf(BusyException.class);

    share.release();
    assertThat(budget.admit(MIB - 1)).isDone();
    assertThat(budget.admit(MIB)).isDone();
  }
}
