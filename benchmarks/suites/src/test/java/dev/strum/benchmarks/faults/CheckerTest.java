package dev.strum.benchmarks.faults;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class CheckerTest {
  private final Checker checker = new Checker();
  private final Ledger ledger = new Ledger();
  private final List<Reading> acknowledged = ledger.issue(3);
  private final List<Reading> inDoubt = ledger.issue(2);

  CheckerTest() {
    ledger.acknowledge(acknowledged);
  }

  @Test
  void aRowInDoubtMayBeStoredOrNot() {
    store(acknowledged, inDoubt.subList(0, 1));
    assertThat(checker.findings()).isEmpty();
  }

  @Test
  void aLostRowIsFound() {
    store(acknowledged.subList(0, 2), inDoubt);
    assertThat(checker.findings()).containsExactly("1 acknowledged rows are lost, such as [2]");
  }

  @Test
  void noRowMayBeStoredTwice() {
    store(acknowledged, List.of(acknowledged.get(0), inDoubt.get(0), inDoubt.get(0)));
    assertThat(checker.findings()).singleElement().asString().startsWith("2 rows are stored again");
  }

  @Test
  void aChangedOrInventedRowIsFound() {
    Reading sent = inDoubt.get(0);
    Reading changed = new Reading(sent.id(), sent.sensor(), sent.time(), sent.level() + 1);
    store(acknowledged, List.of(changed, Reading.of(ledger.nextId(), sent.time())));
    assertThat(checker.findings())
        .singleElement()
        .asString()
        .startsWith("2 stored rows were never");
  }

  @Test
  void aRepeatedResultAndAMissingOneAreFound() {
    checker.checkResult("totals", tally("a", "b", "b", "c"), tally("b", "a", "a", "b"));
    assertThat(checker.findings())
        .containsExactly(
            "1 rows are missing from totals, such as [c]",
            "1 rows are repeated or wrong in totals, such as [a]");
  }

  @Test
  void anUpdatingResultIsFolded() {
    Tally counts = tally("1", "2");
    counts.retract("1");
    checker.checkResult("counts", tally("2"), counts);
    assertThat(checker.findings()).isEmpty();

    counts.retract("1");
    checker.checkResult("counts", tally("2"), counts);
    assertThat(checker.findings()).containsExactly("1 rows are missing from counts, such as [1]");
  }

  private void store(List<Reading> some, List<Reading> more) {
    checker.checkInput(ledger, Iterables.concat(some, more).iterator());
  }

  private static Tally tally(String... rows) {
    Tally tally = new Tally();
    Arrays.stream(rows).forEach(tally::add);
    return tally;
  }
}
