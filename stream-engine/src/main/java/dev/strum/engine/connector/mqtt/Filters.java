package dev.strum.engine.connector.mqtt;

import com.hivemq.client.mqtt.datatypes.MqttTopicFilter;
import dev.strum.engine.connector.TableOptions;
import java.util.ArrayList;
import java.util.List;

/** Reads a table's topic filters. A broker may send a message once for each that it matches. */
final class Filters {
  private Filters() {}

  /** Refuses two that one topic could match, since its rows would be repeated. */
  static List<MqttTopicFilter> of(TableOptions options, String key) {
    List<MqttTopicFilter> filters = new ArrayList<>();
    for (String text : options.list(key)) {
      MqttTopicFilter filter;
      try {
        filter = MqttTopicFilter.of(text);
      } catch (IllegalArgumentException e) {
        throw options.malformed(key, "filters like 'plant/+/temp;yard/#'");
      }
      for (MqttTopicFilter other : filters) {
        if (overlap(other.getLevels(), filter.getLevels())) {
          throw options.error(
              "the filters '%s' and '%s' overlap, so a message could be read twice"
                  .formatted(other, filter));
        }
      }
      filters.add(filter);
    }
    return filters;
  }

  private static boolean overlap(List<String> one, List<String> other) {
    // No wildcard stands for a first level that begins with a dollar.
    if (one.get(0).startsWith("$") != other.get(0).startsWith("$")) {
      return false;
    }
    for (int at = 0; at < Math.max(one.size(), other.size()); at++) {
      if (has(one, at, "#") || has(other, at, "#")) {
        return true;
      }
      if (at == Math.min(one.size(), other.size())
          || !(has(one, at, "+") || has(other, at, "+") || has(one, at, other.get(at)))) {
        return false;
      }
    }
    return true;
  }

  private static boolean has(List<String> levels, int at, String level) {
    return at < levels.size() && levels.get(at).equals(level);
  }
}
