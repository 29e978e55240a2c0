package dev.strum.pubsub.topic;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Utf8;

/** Topics are texts of levels, which slashes part and which may be empty. */
public final class Topics {
  public static final int MAX_BYTES = 65_535;
  public static final int MAX_LEVELS = 200;

  private Topics() {}

  /** Throws an {@link IllegalArgumentException} that says why, unless it can be published on. */
  public static void check(String topic) {
    checkText("topic", topic);
    checkArgument(
        topic.indexOf('+') < 0 && topic.indexOf('#') < 0,
        "the topic '%s' has a wildcard, which only a filter may",
        topic);
  }

  /** Whether it begins with {@code $}, which hides it from filters that begin with a wildcard. */
  public static boolean isReserved(String topic) {
    return topic.startsWith("$");
  }

  /** Where the level that begins at an index ends. */
  static int endOfLevel(String text, int start) {
    int slash = text.indexOf('/', start);
    return slash < 0 ? text.length() : slash;
  }

  static void checkText(String kind, String text) {
    checkArgument(!text.isEmpty(), "a %s cannot be empty", kind);
    checkArgument(text.indexOf('\0') < 0, "a %s cannot have the character U+0000", kind);
    checkArgument(
        encodedLength(kind, text) <= MAX_BYTES, "a %s has %s bytes at most", kind, MAX_BYTES);
    checkArgument(
        text.length() < MAX_LEVELS || text.chars().filter(c -> c == '/').count() < MAX_LEVELS,
        "a %s has %s levels at most",
        kind,
        MAX_LEVELS);
  }

  /** Other nodes would get half of a surrogate pair as another character. */
  private static int encodedLength(String kind, String text) {
    try {
      return Utf8.encodedLength(text);
    } catch (IllegalArgumentException unpaired) {
      throw new IllegalArgumentException(
          "a " + kind + " cannot have half of a surrogate pair", unpaired);
    }
  }
}
