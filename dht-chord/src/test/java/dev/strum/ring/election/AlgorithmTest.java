package dev.strum.ring.election;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strum.ring.simulation.Seeds;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class AlgorithmTest {
  @ParameterizedTest
  @EnumSource
  void allNameOneWinnerWhoeverStartsAndInWhateverOrderBallotsArrive(Algorithm algorithm) {
    Seeds.forEach(
        seed -> {
          int size = 1 + (int) (seed % 9);
          var table = new Table(algorithm, size).shuffled(seed);
          table.start((int) (seed / 9 % size), (int) (seed / 81 % size));
          if (table.restartedBy.isEmpty()) {
            assertThat(table.decisions).hasSize(size);
            assertThat(Set.copyOf(table.decisions.values())).hasSize(1);
          } else {
            assertThat(algorithm).isEqualTo(Algorithm.PRIORITY);
            assertThat(table.decisions).isEmpty();
          }
        });
  }

  @Test
  void theHighestBullyJustAnnouncesItself() {
    var table = new Table(Algorithm.BULLY, 5).start(4);

    assertThat(table.decisions.values()).containsExactly(4, 4, 4, 4, 4);
    assertThat(table.sent).hasSize(4);
  }

  @Test
  void theLowestBullyWakesAllTheRest() {
    var table = new Table(Algorithm.BULLY, 5).start(0);

    assertThat(table.decisions.values()).containsExactly(4, 4, 4, 4, 4);
    assertThat(table.sent).filteredOn(sent -> sent.ballot().hasCall()).hasSize(4 + 3 + 2 + 1);
    assertThat(table.sent).filteredOn(sent -> sent.ballot().hasAnswer()).hasSize(4 + 3 + 2 + 1);
    assertThat(table.sent).filteredOn(sent -> sent.ballot().hasWinner()).hasSize(4);
  }

  @Test
  void aBullyThatNobodyAnswersWins() {
    var table = new Table(Algorithm.BULLY, 5).losing(sent -> sent.to() >= 3).start(0);

    assertThat(table.decisions.values()).containsExactly(2, 2, 2);
  }

  @Test
  void aBullyThatHasStoodDownAnnouncesNothing() {
    var table = new Table(Algorithm.BULLY, 3).losing(sent -> sent.ballot().hasWinner()).start(0);

    assertThat(table.decisions).containsOnlyKeys(2);
  }

  @Test
  void aRingTakesTwoLapsFromItsHighestMemberAndNearlyThreeFromItsLowest() {
    assertThat(new Table(Algorithm.RING, 5).start(4).sent).hasSize(2 * 5);
    assertThat(new Table(Algorithm.RING, 5).start(0).sent).hasSize(3 * 5 - 1);
  }

  @Test
  void aRingMemberThatHasSentDropsSmallerIds() {
    var table = new Table(Algorithm.RING, 4).startAll();

    assertThat(table.decisions.values()).containsExactly(3, 3, 3, 3);
    assertThat(table.sent)
        .filteredOn(sent -> sent.ballot().hasCandidate())
        .extracting(sent -> sent.ballot().getCandidate())
        .containsExactly(0, 1, 2, 3, 3, 3, 3);
    assertThat(table.sent).allMatch(sent -> sent.to() == (sent.from() + 1) % 4);
  }

  @Test
  void aBrokenRingElectsNobody() {
    var table = new Table(Algorithm.RING, 4).losing(sent -> sent.to() == 1).startAll();

    assertThat(table.decisions).isEmpty();
  }

  @Test
  void aUniqueHighestDrawWinsAfterOneLap() {
    var table = new Table(Algorithm.RANDOM, 3).chance(0, 1).chance(1, 2).chance(2, 1).start(0);

    assertThat(table.decisions.values()).containsExactly(1, 1, 1);
    assertThat(table.sent).hasSize(3 * 3).allMatch(sent -> sent.to() == (sent.from() + 1) % 3);
  }

  @Test
  void onlyThoseTiedForHighestDrawAgainAndTheRestCountAsZero() {
    var table = new Table(Algorithm.RANDOM, 3);
    table.chance(0, 2, 0, 1).chance(1, 1).chance(2, 2, 0, 0).startAll();

    assertThat(table.decisions.values()).containsExactly(0, 0, 0);
    assertThat(table.sent).hasSize(3 * 3 * 3);
    assertThat(table.sent)
        .filteredOn(sent -> sent.from() == 1 && sent.ballot().getDraw().getHops() == 1)
        .extracting(sent -> sent.ballot().getDraw().getValue())
        .containsExactly(2, 0, 0);
  }

  @Test
  void theHighestPriorityWinsOnceAllAcknowledgeIt() {
    var table = priorities(7, 65_535, 7).start(0);

    assertThat(table.decisions.values()).containsExactly(1, 1, 1);
    assertThat(table.sent).hasSize(2 * 3 * 2);
  }

  @Test
  void aTieForHighestPriorityStartsANewRound() {
    var table = priorities(9, 3, 9).startAll();

    assertThat(table.restartedBy).containsExactly(0, 1, 2);
    assertThat(table.sent).noneMatch(sent -> sent.ballot().hasAcknowledgedUuid());
  }

  @Test
  void theHighestPriorityDoesNotLeadWhileAnAcknowledgementIsMissing() {
    var table = priorities(1, 9, 2);
    table.losing(sent -> sent.ballot().hasAcknowledgedUuid() && sent.from() == 2 && sent.to() == 1);

    assertThat(table.startAll().decisions).doesNotContainKey(1);
  }

  @Test
  void acknowledgementsThatDifferStartANewRound() {
    var table = priorities(1, 9, 2);
    table.losing(sent -> sent.ballot().hasBid() && sent.from() == 1 && sent.to() == 2);

    assertThat(table.startAll().decisions).isEmpty();
    assertThat(table.restartedBy).contains(0, 1, 2);
  }

  private static Table priorities(int first, int second, int third) {
    return new Table(Algorithm.PRIORITY, 3).chance(0, first).chance(1, second).chance(2, third);
  }
}
