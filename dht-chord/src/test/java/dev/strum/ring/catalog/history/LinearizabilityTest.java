package dev.strum.ring.catalog.history;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strum.ring.catalog.Key;
import dev.strum.ring.catalog.history.Operation.Get;
import dev.strum.ring.catalog.history.Operation.Read;
import dev.strum.ring.catalog.history.Operation.Write;
import dev.strum.ring.catalog.history.Operation.Written;
import java.util.List;
import org.junit.jupiter.api.Test;

class LinearizabilityTest {
  private static final Key KEY = new Key("test", "key");

  @Test
  void aReadDuringAWriteMaySeeEitherValueButNotGoBack() {
    Operation slow = put("a", 1, 0, 10);

    assertThat(holds(slow, get(null, 0, 1, 2), get("a", 1, 3, 4))).isTrue();
    assertThat(holds(slow, get("a", 1, 1, 2), get(null, 0, 3, 4))).isFalse();
  }

  @Test
  void aReadAfterAWriteMustSeeIt() {
    assertThat(holds(put("a", 1, 0, 1), put("b", 2, 2, 3), get("a", 1, 4, 5))).isFalse();
  }

  @Test
  void anUnknownWriteTakesEffectLateOrNeverButNotEarlyOrTwice() {
    Operation unknown = new Operation(KEY, new Write("u", null), null, 2, Long.MAX_VALUE);

    assertThat(holds(unknown, put("a", 1, 3, 4), get("a", 1, 5, 6))).isTrue();
    assertThat(holds(unknown, put("a", 1, 3, 4), get("u", 2, 5, 6))).isTrue();
    assertThat(holds(unknown, get("u", 1, 0, 1))).isFalse();
    assertThat(holds(unknown, get("u", 1, 3, 4), put("a", 2, 5, 6), get("u", 3, 7, 8))).isFalse();
  }

  @Test
  void onlyOneOfTwoRivalsWins() {
    assertThat(holds(create("a", true, 1), create("b", false, 1))).isTrue();
    assertThat(holds(create("a", true, 1), create("b", true, 2))).isFalse();
    assertThat(holds(create("a", false, 0))).isFalse();
  }

  @Test
  void aRevisionMayNotComeAgainAfterADelete() {
    Operation delete = new Operation(KEY, new Write(null, 1L), new Written(true, 0), 2, 3);

    assertThat(holds(put("a", 1, 0, 1), delete, put("b", 3, 4, 5))).isTrue();
    assertThat(holds(put("a", 1, 0, 1), delete, put("b", 1, 4, 5))).isFalse();
  }

  private static boolean holds(Operation... history) {
    return Linearizability.violation(List.of(history)).isEmpty();
  }

  private static Operation put(String value, long revision, long called, long answered) {
    return new Operation(
        KEY, new Write(value, null), new Written(true, revision), called, answered);
  }

  private static Operation create(String value, boolean applied, long revision) {
    return new Operation(KEY, new Write(value, 0L), new Written(applied, revision), 0, 1);
  }

  private static Operation get(String value, long revision, long called, long answered) {
    return new Operation(KEY, new Get(), new Read(value, revision), called, answered);
  }
}
