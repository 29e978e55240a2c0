package dev.strum.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strum.columns.UserException;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class StrumClientTest extends TwoNodes {
  @Test
  void learnsTheOtherMembersAndTurnsToThem() {
    assertThat(client.addresses()).containsExactly(first.address, second.address);
    first.close();
    assertThat(client.describe("readings").columns()).hasToString("(n BIGINT)");
    assertThat(client.addresses()).containsExactly(second.address, first.address);
  }

  @Test
  void learnsOfNodesThatJoinWhileItAsksForNothing() {
    try (ScriptedNode newcomer = new ScriptedNode()) {
      first.knows(newcomer);
      client.relearnEvery(Duration.ofMillis(20));
      while (client.addresses().contains(second.address) && !Thread.interrupted()) {
        Thread.onSpinWait();
      }
      assertThat(client.addresses()).containsExactly(first.address, newcomer.address);
    }
  }

  @Test
  void connectsPastADeadNodeAndNamesThemAllIfNoneAnswers() {
    first.close();
    StrumClient.connect(first.address, second.address).close();
    second.close();
    assertThatThrownBy(() -> StrumClient.connect(first.address, second.address))
        .isInstanceOf(StrumException.class)
        .hasMessage(
            "no node answers at %s (cannot connect) or %s (cannot connect)",
            first.address, second.address);
  }

  @Test
  void aRefusalKeepsItsWordsAndCategory() {
    assertThatThrownBy(() -> client.describe("a+b 100% é"))
        .hasMessage("no stream a+b 100% é")
        .isInstanceOfSatisfying(
            UserException.class,
            fault -> assertThat(fault.category()).isEqualTo(UserException.Category.BAD_FILE));
    assertThatThrownBy(() -> StrumClient.connect("127.0.0.1"))
        .hasMessageContaining("is not HOST:PORT");
  }
}
