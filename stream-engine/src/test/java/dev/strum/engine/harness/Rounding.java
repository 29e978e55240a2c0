package dev.strum.engine.harness;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import java.util.List;

/** Compares rows in any order, with floating-point sums equal within rounding. */
public final class Rounding {
  private Rounding() {}

  public static void assertSameRows(
      String what, List<List<Object>> rows, List<List<Object>> expected) {
    Multiset<List<Object>> got = rounded(rows);
    Multiset<List<Object>> wanted = rounded(expected);
    assertThat(Iterables.limit(Multisets.difference(wanted, got), 5))
        .as("missing from %s", what)
        .isEmpty();
    assertThat(Iterables.limit(Multisets.difference(got, wanted), 5))
        .as("extra in %s", what)
        .isEmpty();
  }

  private static Multiset<List<Object>> rounded(List<List<Object>> rows) {
    return HashMultiset.create(
        rows.stream().map(row -> row.stream().map(Rounding::rounded).toList()).toList());
  }

  /** Adds pi first, so that round numbers do not fall on the edge between two roundings. */
  private static Object rounded(Object value) {
    return value instanceof Double number ? (Object) Math.rint((number + Math.PI) * 1e5) : value;
  }
}
