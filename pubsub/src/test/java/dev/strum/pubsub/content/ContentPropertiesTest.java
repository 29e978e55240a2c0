package dev.strum.pubsub.content;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strum.columns.expression.Expression;
import dev.strum.pubsub.content.RandomContent.Event;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

class ContentPropertiesTest {
  @Property(tries = 500, shrinking = ShrinkingMode.OFF)
  void aConditionHoldsJustWhereTheKernelsOfSqlSayTrue(@ForAll long seed) {
    RandomContent content = new RandomContent(seed, 8);
    Expression test = content.test(3);
    Condition condition = Condition.decode(RandomContent.condition(test).encode());
    Summary summary = Summary.decode(RandomContent.summary(List.of(condition)).encode());
    for (int i = 0; i < 15; i++) {
      Event event = content.event();
      boolean expected = event.satisfies(test);
      assertThat(condition.matches(event.fields()))
          .as("%s on %s", condition, event.payload())
          .isEqualTo(expected);
      assertThat(!expected || summary.admits(event.fields()))
          .as("the summary of %s on %s", condition, event.payload())
          .isTrue();
    }
  }

  @Property(tries = 12, shrinking = ShrinkingMode.OFF)
  void theIndexFindsWhatTestingEveryConditionDoes(@ForAll long seed, @ForAll boolean narrow) {
    RandomContent content = new RandomContent(seed, narrow ? 32 : 8);
    ConditionIndex<Integer> index = new ConditionIndex<>();
    Map<Integer, Condition> all = new TreeMap<>();
    for (int step = 0; step < 1_500; step++) {
      int subscriber = content.random.nextInt(narrow ? 800 : 150);
      if (content.random.nextInt(1_500) < step) {
        assertThat(index.remove(subscriber)).isEqualTo(all.remove(subscriber) != null);
      } else {
        Condition condition =
            RandomContent.condition(narrow ? content.narrowTest() : content.test(2));
        index.put(subscriber, condition);
        all.put(subscriber, condition);
      }
      if (step % 20 == 0) {
        Fields event = content.event().fields();
        List<Integer> found = new ArrayList<>();
        index.match(event, found::add);
        assertThat(found.stream().sorted().toList())
            .isEqualTo(all.keySet().stream().filter(each -> all.get(each).matches(event)).toList());
        assertThat(found.isEmpty() || index.summary().admits(event)).isTrue();
      }
    }
    all.keySet().forEach(index::remove);
    assertThat(index.summary()).isEqualTo(Summary.NONE);
    Fields event = content.event().fields();
    assertThat(index.candidateCount(event)).isZero();
    assertThat(event.isPayloadRead()).isFalse();
  }

  @Property(tries = 30, shrinking = ShrinkingMode.OFF)
  void mergedSummariesNeverAdmitTooLittle(@ForAll long seed) {
    RandomContent content = new RandomContent(seed, 64 << (seed & 3));
    List<Condition> all = new ArrayList<>();
    Summary merged = Summary.NONE;
    for (int node = content.random.nextInt(6); node >= 0; node--) {
      List<Condition> own =
          Stream.generate(content::narrowTest)
              .limit(1L << content.random.nextInt(8))
              .map(RandomContent::condition)
              .toList();
      all.addAll(own);
      merged = Summary.decode(Summary.merge(List.of(merged, RandomContent.summary(own))).encode());
    }
    for (int i = 0; i < 500; i++) {
      Event event = content.event();
      if (!merged.admits(event.fields())) {
        assertThat(all.stream().filter(each -> each.matches(event.fields())))
            .as(event.payload())
            .isEmpty();
      }
    }
  }
}
