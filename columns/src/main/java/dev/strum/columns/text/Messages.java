package dev.strum.columns.text;

import java.util.List;
import java.util.stream.Collectors;

/** Puts text from outside into messages and tables, where it must not drive a terminal. */
final class Messages {
  private static final int MAX_VALUE_CHARS = 80;
  private static final int MAX_NAMES = 100;

  private Messages() {}

  static String at(String input, long line, String reason) {
    return input + ", line " + line + ": " + reason;
  }

  /** A value in quotes, cut short if it is long. */
  static String quote(String value) {
    boolean fits = value.length() <= MAX_VALUE_CHARS;
    return '"' + escape(fits ? value : value.substring(0, MAX_VALUE_CHARS) + "...") + '"';
  }

  static String list(List<String> names) {
    return names.stream()
        .limit(MAX_NAMES)
        .map(Messages::quote)
        .collect(Collectors.joining(", ", "", names.size() > MAX_NAMES ? ", ..." : ""));
  }

  /** Spells out control characters, and those that turn the direction of text. */
  static String escape(String text) {
    StringBuilder escaped = new StringBuilder(text.length());
    for (int i = 0; i < text.length(); i++) {
      char next = text.charAt(i);
      switch (next) {
        case '\n' -> escaped.append("\\n");
        case '\r' -> escaped.append("\\r");
        case '\t' -> escaped.append("\\t");
        default -> {
          if (isControl(next)) {
            escaped.append("\\u%04x".formatted((int) next));
          } else {
            escaped.append(next);
          }
        }
      }
    }
    return escaped.toString();
  }

  private static boolean isControl(char character) {
    return Character.isISOControl(character)
        || (character >= 0x2028 && character <= 0x202E)
        || (character >= 0x2066 && character <= 0x2069);
  }
}
