package dev.strum.columns.text;

import com.google.common.base.CharMatcher;
import dev.strum.columns.Schema;
import java.text.Normalizer;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Finds declared columns by the names that an input gives them. */
final class ColumnNames {
  static final int NONE = -1;

  private final List<String> names;
  private final int required;
  private final Map<String, Integer> exact = new HashMap<>();
  private final Map<String, Integer> loose = new HashMap<>();

  ColumnNames(Schema schema, TextOptions options) {
    names = schema.names();
    required = Math.min(names.size(), Math.max(1, names.size() - options.optionalColumns));
    for (int column = 0; column < names.size(); column++) {
      exact.putIfAbsent(names.get(column), column);
      loose.putIfAbsent(fold(names.get(column)), column);
    }
  }

  int size() {
    return names.size();
  }

  /** How many of the first columns an input must have. */
  int required() {
    return required;
  }

  String name(int column) {
    return names.get(column);
  }

  /** The column of this name, whatever its case and outer spaces, or {@link #NONE}. */
  int find(String name) {
    Integer column = exact.get(name);
    return column != null ? column : loose.getOrDefault(fold(name), NONE);
  }

  /** How well a name that finds a column fits it. Of several such names, the best is meant. */
  int closeness(String name, int column) {
    return name.strip().equals(names.get(column)) ? 2 : 1;
  }

  private static String fold(String name) {
    String trimmed = CharMatcher.whitespace().trimFrom(name);
    return Normalizer.normalize(trimmed, Normalizer.Form.NFC).toLowerCase(Locale.ROOT);
  }
}
