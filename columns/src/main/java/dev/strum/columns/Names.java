package dev.strum.columns;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import org.apache.commons.text.similarity.DamerauLevenshteinDistance;

/** Help with names that users misspell. */
public final class Names {
  private Names() {}

  /** The known name most like {@code name}, ignoring case, if at most half of it is different. */
  public static Optional<String> nearest(String name, Collection<String> known) {
    return known.stream()
        .filter(other -> 2 * distance(name, other) <= Math.max(name.length(), other.length()))
        .min(Comparator.<String>comparingInt(other -> distance(name, other)).thenComparing(s -> s));
  }

  private static int distance(String left, String right) {
    return new DamerauLevenshteinDistance()
        .apply(left.toLowerCase(Locale.ROOT), right.toLowerCase(Locale.ROOT));
  }
}
