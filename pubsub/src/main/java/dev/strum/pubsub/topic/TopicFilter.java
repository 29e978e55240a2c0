package dev.strum.pubsub.topic;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Splitter;
import java.util.List;

/**
 * A topic in which a level may be {@code +}, for any one, and the last may be {@code #}, for any
 * number, none included.
 */
public final class TopicFilter {
  static final String ONE = "+";
  static final String REST = "#";

  /** Matches all but reserved topics. */
  public static final TopicFilter ALL = parse(REST);

  private final String text;
  private final List<String> levels;

  private TopicFilter(String text) {
    this.text = text;
    this.levels = Splitter.on('/').splitToList(text);
  }

  /** Throws an {@link IllegalArgumentException} that says why, if it is no filter. */
  public static TopicFilter parse(String text) {
    Topics.checkText("filter", text);
    var filter = new TopicFilter(text);
    for (String level : filter.levels) {
      checkArgument(
          isWildcard(level) || !(level.contains(ONE) || level.contains(REST)),
          "in the filter '%s', a wildcard must be a whole level",
          text);
    }
    int rest = text.indexOf('#');
    checkArgument(
        rest < 0 || rest == text.length() - 1, "in the filter '%s', # must come last", text);
    return filter;
  }

  public boolean matches(String topic) {
    if (Topics.isReserved(topic) && isWildcard(levels.get(0))) {
      return false;
    }
    int start = 0;
    for (String level : levels) {
      if (level.equals(REST)) {
        return true;
      }
      if (start > topic.length()) {
        return false;
      }
      int end = Topics.endOfLevel(topic, start);
      if (!level.equals(ONE)
          && !(end - start == level.length() && topic.startsWith(level, start))) {
        return false;
      }
      start = end + 1;
    }
    return start > topic.length();
  }

  /** Whether it matches every topic that another does. */
  public boolean covers(TopicFilter other) {
    if (Topics.isReserved(other.text) && isWildcard(levels.get(0))) {
      return false;
    }
    for (int at = 0; at < levels.size(); at++) {
      String level = levels.get(at);
      if (level.equals(REST)) {
        return true;
      }
      if (at == other.levels.size()
          || other.levels.get(at).equals(REST)
          || !(level.equals(ONE) || level.equals(other.levels.get(at)))) {
        return false;
      }
    }
    return levels.size() == other.levels.size();
  }

  /** How many levels come before the first wildcard, or all of them if there is none. */
  public int literalLevels() {
    int count = 0;
    while (count < levels.size() && !isWildcard(levels.get(count))) {
      count++;
    }
    return count;
  }

  public boolean hasWildcard() {
    return literalLevels() < levels.size();
  }

  /**
   * A filter that matches all that this does, and looks at no more than so many levels. A last
   * level that is empty stays, since a {@code #} in its place could make the filter too long.
   *
   * @param count at least 1 for a reserved filter, which {@link #ALL} does not cover
   */
  public TopicFilter widenedTo(int count) {
    if (count >= levels.size() || (count == levels.size() - 1 && text.endsWith("/"))) {
      return this;
    }
    return count == 0 ? ALL : new TopicFilter(String.join("/", levels.subList(0, count)) + "/#");
  }

  public List<String> levels() {
    return levels;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof TopicFilter filter && text.equals(filter.text);
  }

  @Override
  public int hashCode() {
    return text.hashCode();
  }

  @Override
  public String toString() {
    return text;
  }

  private static boolean isWildcard(String level) {
    return level.equals(ONE) || level.equals(REST);
  }
}
