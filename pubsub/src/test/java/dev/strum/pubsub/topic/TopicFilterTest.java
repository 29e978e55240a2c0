package dev.strum.pubsub.topic;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TopicFilterTest {
  @ParameterizedTest
  @CsvSource({
    "'site/+/#', site/a, true",
    "site/+/t, site//t, true",
    "'#', $SYS/load, false",
    "+/load, $SYS/load, false",
    "'$SYS/#', $SYS/load, true",
    "a/+, a/$b, true",
    "'a/#', a, true",
    "a/+, a, false",
    "a/+, a/, true",
    "+, /a, false",
    "+/+, /a, true",
    "a, A, false",
    "a, ab, false",
    "a/b, a/b/, false"
  })
  void matchesByTheRulesOfMqtt(String filter, String topic, boolean matches) {
    assertThat(TopicFilter.parse(filter).matches(topic)).isEqualTo(matches);
  }

  @Test
  void saysWhatIsWrong() {
    assertThatThrownBy(() -> TopicFilter.parse("a/b+")).hasMessageContaining("whole level");
    assertThatThrownBy(() -> TopicFilter.parse("a/#/b")).hasMessageContaining("must come last");
    assertThatThrownBy(() -> TopicFilter.parse("")).hasMessageContaining("empty");
    assertThatThrownBy(() -> Topics.check("a/+")).hasMessageContaining("wildcard");
    assertThatThrownBy(() -> Topics.check("a\0")).hasMessageContaining("U+0000");
    assertThatThrownBy(() -> TopicFilter.parse("a" + Character.MIN_SURROGATE))
        .hasMessageContaining("surrogate");
    assertThatThrownBy(() -> Topics.check("é".repeat(40_000))).hasMessageContaining("65535 bytes");
    assertThatThrownBy(() -> Topics.check("/".repeat(200))).hasMessageContaining("200 levels");
  }

  @Test
  void theMapFindsJustTheFiltersThatMatchAndWideningLosesNoMatch() {
    List<TopicFilter> filters = new ArrayList<>();
    for (String text : texts("a", "", "$b", "+")) {
      filters.add(TopicFilter.parse(text));
      filters.add(TopicFilter.parse(text + "/#"));
    }
    filters.add(TopicFilter.ALL);
    var map = new FilterMap<TopicFilter>();
    filters.forEach(filter -> map.getOrAdd(filter, () -> filter));
    for (int index = filters.size() - 2; index >= 0; index -= 3) {
      map.remove(filters.remove(index));
    }

    for (String topic : texts("a", "", "$b", "c")) {
      List<TopicFilter> matching = filters.stream().filter(it -> it.matches(topic)).toList();
      assertThat(map.matching(topic)).containsExactlyInAnyOrderElementsOf(matching);
      assertThat(matching).allMatch(filter -> filter.widenedTo(1).matches(topic));
      assertThat(matching).allMatch(it -> it.widenedTo(it.literalLevels()).matches(topic));
    }
  }

  /** All of up to three levels. */
  private static List<String> texts(String... levels) {
    List<String> texts = new ArrayList<>();
    for (String first : levels) {
      texts.add(first);
      for (String second : levels) {
        texts.add(first + "/" + second);
        for (String third : levels) {
          texts.add(first + "/" + second + "/" + third);
        }
      }
    }
    texts.remove("");
    return texts;
  }
}
