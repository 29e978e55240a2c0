package dev.strum.pubsub.content;

import static dev.strum.columns.expression.Expression.call;
import static dev.strum.columns.expression.ScalarFunction.AND;
import static dev.strum.columns.expression.ScalarFunction.EQUAL;
import static dev.strum.columns.expression.ScalarFunction.GREATER;
import static dev.strum.columns.expression.ScalarFunction.LESS;
import static dev.strum.columns.expression.ScalarFunction.REGEXP;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.strum.columns.Type;
import dev.strum.columns.UserException;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.ScalarFunction;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ContentTest {
  private static final List<String> NAMES = List.of("site", "temp", "_topic");
  private static final Expression SITE = new Expression.Reference(0, Type.STRING);
  private static final Expression TEMP = new Expression.Reference(1, Type.DOUBLE);
  private static final Expression TOPIC = new Expression.Reference(2, Type.STRING);

  @Test
  void aMatchTestsOnlyTheConditionsThatHold() {
    ConditionIndex<Integer> index = new ConditionIndex<>();
    for (int i = 0; i < 3_000; i += 3) {
      index.put(i, condition(is(SITE, EQUAL, "a"), is(TEMP, GREATER, i + 0.0)));
      index.put(i + 1, condition(is(TEMP, GREATER, i + 0.0), is(TEMP, LESS, i + 2.0)));
      index.put(i + 2, condition(is(SITE, EQUAL, "s" + i)));
    }
    Fields event = event("a", 4);
    assertThat(matches(index, event)).containsExactlyInAnyOrder(0, 3, 4);
    assertThat(index.candidateCount(event)).isEqualTo(3);
  }

  @Test
  void thePayloadIsReadOnlyIfAConditionNeedsIt() {
    ConditionIndex<Integer> index = new ConditionIndex<>();
    index.put(0, Condition.ALWAYS);
    index.put(1, condition(is(TOPIC, EQUAL, "plant")));
    Fields event = event("a", 4);
    assertThat(matches(index, event)).containsExactly(0, 1);
    assertThat(index.summary().admits(event)).isTrue();
    assertThat(event.isPayloadRead()).isFalse();
  }

  @Test
  void aSummaryNarrowsWhenSubscribersLeave() {
    ConditionIndex<Integer> index = new ConditionIndex<>();
    index.put(0, condition(is(SITE, EQUAL, "a"), is(TEMP, GREATER, 80.0)));
    index.put(1, condition(is(SITE, EQUAL, "b"), is(TEMP, LESS, 0.0)));
    index.put(2, Condition.ALWAYS);
    assertThat(index.summary()).isEqualTo(Summary.ALL);
    index.remove(2);
    assertThat(index.summary().admits(event("a", -1))).isFalse();
    assertThat(index.summary().admits(event("b", -1))).isTrue();
    index.remove(1);
    assertThat(index.summary().admits(event("b", -1))).isFalse();
  }

  @Test
  void aSummaryOfManyIsSmallAndStillRulesOut() {
    Summary sites =
        summary(i -> condition(is(SITE, EQUAL, "s" + 2 * i), is(TEMP, GREATER, 80.0 + i)));
    assertThat(sites.encode().size()).isLessThan(Summary.MAX_BYTES / 2);
    assertThat(IntStream.range(0, 5_000)).allMatch(i -> sites.admits(event("s" + 2 * i, 81 + i)));
    assertThat(sites.admits(event("s2", 79))).isFalse();
    assertThat(sites.admits(event("zone-b", 90))).isFalse();

    Summary fields = summary(i -> Condition.of("", List.of("f" + i), is(SITE, EQUAL, "a")));
    assertThat(fields).isEqualTo(Summary.ALL);
  }

  @Test
  void matchesRunWhileOthersSubscribe() {
    ConditionIndex<Integer> index = new ConditionIndex<>();
    index.put(-1, condition(is(SITE, EQUAL, "a")));
    CompletableFuture<Void> churn =
        CompletableFuture.runAsync(
            () -> {
              for (int i = 0; i < 5_000; i++) {
                index.put(i % 700, condition(is(SITE, EQUAL, "s" + i)));
                index.remove(i * 7 % 700);
              }
            });
    do {
      assertThat(matches(index, event("a", 1))).containsExactly(-1);
    } while (!churn.isDone());
    churn.join();
  }

  @Test
  void deepOrLongPayloadsAreSafe() {
    String deep = "{\"a\":".repeat(100_000) + "1" + "}".repeat(100_000);
    assertThat(Fields.of("t", ByteString.copyFromUtf8(deep)).get("a")).isNull();
    String longName = "{\"" + "n".repeat(300) + "\": {\"a\": 1}, \"b\": 2}";
    assertThat(Fields.of("t", ByteString.copyFromUtf8(longName)).payloadNames()).containsOnly("b");
    assertThat(Fields.of("t", ByteString.fromHex("00ff00fe7b")).payloadNames())
        .containsOnly("value");
  }

  @Test
  void aByteOrderMarkIsNoPartOfAPayload() {
    assertThat(Fields.of("t", ByteString.copyFromUtf8("\ufeff{\"a\": 1}")).get("a")).isEqualTo(1.0);
    assertThat(Fields.of("t", ByteString.copyFromUtf8("\ufeffON")).get("value")).isEqualTo("ON");
  }

  @Test
  void conditionsDoNotHoardTheTextsThatTheyHaveSeen() {
    List<Condition> conditions =
        IntStream.range(0, 100)
            .mapToObj(
                i ->
                    condition(
                        call(
                            REGEXP,
                            Type.BOOLEAN,
                            SITE,
                            new Expression.Literal("^" + i + "-", Type.STRING))))
            .toList();
    long bytesBefore = liveBytes();

    for (int i = 0; i < 100; i++) {
      Fields event = event(i + "-".repeat(10_000), 0);
      assertThat(conditions).filteredOn(it -> it.matches(event)).containsExactly(conditions.get(i));
    }

    // To keep them would take 100 MB.
    assertThat(liveBytes() - bytesBefore).isLessThan(30_000_000);
    assertThat(conditions).noneMatch(it -> it.matches(event("", 0)));
  }

  @Test
  void aShortConditionCannotHoldLongConstants() {
    Expression half =
        call(
            ScalarFunction.REPEAT,
            Type.STRING,
            new Expression.Literal("x", Type.STRING),
            new Expression.Literal(513L, Type.BIGINT));
    Expression compared = call(EQUAL, Type.BOOLEAN, SITE, half);
    Expression inFormula =
        is(call(ScalarFunction.CONCAT, Type.STRING, SITE, half), EQUAL, "anything");

    assertThat(condition(compared).matches(event("x".repeat(513), 0))).isTrue();
    assertThatThrownBy(() -> condition(compared, inFormula))
        .isInstanceOf(UserException.class)
        .hasMessageContaining("1024 characters");
  }

  @Test
  void aNewerFormatIsRefused() {
    ByteString newer =
        dev.strum.proto.content.Condition.newBuilder().setFormat(2).build().toByteString();
    assertThatThrownBy(() -> Condition.decode(newer))
        .isInstanceOf(UserException.class)
        .hasMessageContaining("format 2");
  }

  private static long liveBytes() {
    MemoryMXBean memory = ManagementFactory.getMemoryMXBean();
    memory.gc();
    return memory.getHeapMemoryUsage().getUsed();
  }

  private static Summary summary(IntFunction<Condition> condition) {
    return RandomContent.summary(IntStream.range(0, 5_000).mapToObj(condition).toList());
  }

  private static List<Integer> matches(ConditionIndex<Integer> index, Fields event) {
    List<Integer> found = new ArrayList<>();
    index.match(event, found::add);
    return found;
  }

  private static Fields event(String site, int temp) {
    String json = "{\"site\": \"" + site + "\", \"temp\": " + temp + "}";
    return Fields.of("plant", ByteString.copyFromUtf8(json));
  }

  private static Expression is(Expression field, ScalarFunction comparison, Object value) {
    return call(comparison, Type.BOOLEAN, field, new Expression.Literal(value, field.type()));
  }

  private static Condition condition(Expression... all) {
    return Condition.of("", NAMES, all.length == 1 ? all[0] : call(AND, Type.BOOLEAN, all));
  }
}
