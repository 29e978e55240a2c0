package dev.strum.benchmarks.faults;

import com.google.common.collect.Iterables;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;

/** Compares what a ring holds and has delivered with what it should. Each finding is a sentence. */
final class Checker {
  private static final int EXAMPLES = 5;

  private final List<String> findings = new ArrayList<>();

  /** Each acknowledged row must be stored once, any other at most once, and none changed. */
  void checkInput(Ledger ledger, Iterator<Reading> stored) {
    BitSet lost = ledger.acknowledged();
    BitSet seen = new BitSet();
    List<Reading> repeated = new ArrayList<>();
    List<Reading> foreign = new ArrayList<>();
    stored.forEachRemaining(
        row -> {
          if (row.id() < 0 || row.id() >= ledger.nextId() || !row.isIntact()) {
            foreign.add(row);
          } else if (seen.get(row.id())) {
            repeated.add(row);
          } else {
            seen.set(row.id());
          }
        });
    lost.andNot(seen);
    report("acknowledged rows are lost", lost.stream().boxed().toList());
    report("rows are stored again", repeated);
    report("stored rows were never sent", foreign);
  }

  /** Once folded, a result must have the rows of the batch answer, each as often. */
  void checkResult(String name, Tally answer, Tally result) {
    Multiset<String> due = Multisets.sum(answer.given(), result.retracted());
    Multiset<String> given = result.given();
    report("rows are missing from " + name, Multisets.difference(due, given));
    report("rows are repeated or wrong in " + name, Multisets.difference(given, due));
  }

  List<String> findings() {
    return List.copyOf(findings);
  }

  private void report(String what, Collection<?> rows) {
    if (!rows.isEmpty()) {
      findings.add(
          "%d %s, such as %s".formatted(rows.size(), what, Iterables.limit(rows, EXAMPLES)));
    }
  }
}
