package dev.strum.pubsub.topic;

import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.api.FuzzedDataProvider;
import com.code_intelligence.jazzer.junit.FuzzTest;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

class TopicFilterFuzz {
  private static final List<String> PIECES = List.of("/", "/", "+", "#", "$", "a", "b", "é", "\0");
  private static final Pattern FILTER =
      Pattern.compile("(?=.)((\\+|[^/+#\\x00]*)/)*(\\+|#|[^/+#\\x00]*)");

  /** Filters, alone and in a map, are accepted and match as MQTT's rules say. */
  @FuzzTest
  void filters(FuzzedDataProvider data) {
    String topic = textOf(data).replaceAll("[+#\\x00]", "") + data.pickValue(List.of("a", "/"));
    FilterMap<TopicFilter> map = new FilterMap<>();
    Set<TopicFilter> matching = new HashSet<>();
    while (data.remainingBytes() > 0) {
      String text = textOf(data);
      TopicFilter filter;
      try {
        filter = TopicFilter.parse(text);
      } catch (IllegalArgumentException refused) {
        assertThat(text).doesNotMatch(FILTER);
        continue;
      }
      assertThat(text).matches(FILTER);
      assertThat(filter.matches(topic)).as("%s, %s", text, topic).isEqualTo(matches(text, topic));
      map.getOrAdd(filter, () -> filter);
      if (filter.matches(topic)) {
        matching.add(filter);
        assertThat(filter.widenedTo(data.consumeInt(1, 5)).matches(topic)).isTrue();
      }
      if (data.consumeBoolean()) {
        map.remove(filter);
        matching.remove(filter);
      }
    }
    assertThat(map.matching(topic)).containsExactlyInAnyOrderElementsOf(matching);
  }

  private static boolean matches(String filter, String topic) {
    String pattern =
        filter.replace("$", "\\$").replace("+", "[^/]*").replace("/#", "(/.*)?").replace("#", ".*");
    return topic.matches(pattern) && (filter.startsWith("$") || !topic.startsWith("$"));
  }

  private static String textOf(FuzzedDataProvider data) {
    List<String> pieces = new ArrayList<>();
    for (int count = data.consumeInt(0, 10); count > 0; count--) {
      pieces.add(data.pickValue(PIECES));
    }
    return String.join("", pieces);
  }
}
