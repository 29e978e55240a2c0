package dev.strum.benchmarks.faults;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableMultiset;
import com.google.common.collect.Multiset;
import dev.strum.client.Row;
import java.util.stream.IntStream;

/** The rows of a result, in any order, with those that were taken back. Any thread may call. */
final class Tally {
  private final Multiset<String> given = HashMultiset.create();
  private final Multiset<String> retracted = HashMultiset.create();

  void add(Row row) {
    int last = row.columns().size() - 1;
    boolean isUpdating = row.columns().field(last).name().equals("_op");
    String values =
        IntStream.rangeClosed(0, isUpdating ? last - 1 : last)
            .mapToObj(column -> String.valueOf(row.get(column)))
            .collect(joining(", "));
    if (isUpdating && String.valueOf(row.get(last)).startsWith("-")) {
      retract(values);
    } else {
      add(values);
    }
  }

  synchronized void add(String row) {
    given.add(row);
  }

  /** For a reader to which a row may come more than once. */
  synchronized void addIfAbsent(String row) {
    given.setCount(row, 1);
  }

  synchronized void retract(String row) {
    retracted.add(row);
  }

  synchronized Multiset<String> given() {
    return ImmutableMultiset.copyOf(given);
  }

  synchronized Multiset<String> retracted() {
    return ImmutableMultiset.copyOf(retracted);
  }
}
