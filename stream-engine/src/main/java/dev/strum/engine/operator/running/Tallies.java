package dev.strum.engine.operator.running;

import dev.strum.columns.Batch;
import dev.strum.columns.Column;
import dev.strum.columns.LongColumn;
import dev.strum.columns.Schema;
import dev.strum.columns.UserException;
import dev.strum.engine.operator.Sieve;
import dev.strum.engine.operator.aggregate.Summaries;
import dev.strum.engine.plan.RunningAggregates;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;

/** All the aggregates of a block's groups, and which groups have a row in the result. */
final class Tallies {
  /** What a result is tried with, when its failure has been told already. */
  private static final Sieve QUIET = new Sieve(Schema.of(), (row, cause) -> {});

  /** The results of some groups, in the order they were asked for. */
  record Shown(int[] groups, Batch results) {}

  private final RunningAggregates plan;
  private final Groups groups;
  private final Sieve sieve;
  private final Summaries plain;
  private final List<ValueSets> sets;

  /** Those that read each set's partials. */
  private final List<Summaries> counters;

  /** The plain ones, and then those of each set. */
  private final List<Summaries> summaries = new ArrayList<>();

  /** Takes how many groups to have room for, and how many entries in each set. */
  Tallies(
      RunningAggregates plan,
      Groups groups,
      Sieve sieve,
      int capacity,
      IntUnaryOperator entryCapacity) {
    this.plan = plan;
    this.groups = groups;
    this.sieve = sieve;
    plain = new Summaries(plan.plain()).fresh(capacity);
    sets =
        IntStream.range(0, plan.byValue().size())
            .mapToObj(
                set -> new ValueSets(plan, plan.byValue().get(set), entryCapacity.applyAsInt(set)))
            .toList();
    counters = plan.byValue().stream().map(set -> new Summaries(plan.counting(set))).toList();
    summaries.add(plain);
    sets.forEach(set -> summaries.addAll(set.summaries()));
  }

  /** Makes room for all the groups that have begun. */
  void reserve() {
    plain.reserve(groups.size());
    sets.forEach(set -> set.reserve(groups.size()));
  }

  /** Merges in an input's partials, without their keys. The end of their window is of no use. */
  void merge(int input, int[] targets, List<Column> partials) {
    if (input == 0) {
      plain.merge(targets, partials.subList(1, partials.size()));
      return;
    }
    List<Column> counts = counters.get(input - 1).results(partials.subList(2, partials.size()));
    sets.get(input - 1)
        .add(targets, new Batch(partials.subList(0, 1), targets.length).append(counts));
  }

  /** The present results. A group whose result is a bad value has none, and is rejected. */
  Shown results(int[] wanted) {
    return results(wanted, sieve);
  }

  /** The results as they were last given, of groups that have not changed since. */
  Shown givenResults(int[] wanted) {
    return results(wanted, QUIET);
  }

  /** Those of some groups of which nothing is left, so that to end them changes nothing. */
  int[] emptyOf(int[] some) {
    if (!canLoseGroups()) {
      return new int[0];
    }
    return Arrays.stream(withRows(some, count -> count == 0))
        .filter(group -> sets.stream().allMatch(set -> set.isEmpty(group)))
        .toArray();
  }

  List<Column> export(int[] some) {
    return summaries.stream().flatMap(each -> each.export(some).stream()).toList();
  }

  void load(int[] targets, List<Column> exported) {
    int first = 0;
    for (Summaries each : summaries) {
      each.merge(targets, exported.subList(first, first + each.width()));
      first += each.width();
    }
  }

  List<ValueSets> sets() {
    return sets;
  }

  long bytes() {
    return plain.bytes() + sets.stream().mapToLong(ValueSets::bytes).sum();
  }

  private Shown results(int[] wanted, Sieve failures) {
    int[] shown = canLoseGroups() ? withRows(wanted, count -> count > 0) : wanted;
    try {
      return shown(shown);
    } catch (UserException badValue) {
      Batch rows =
          groups
              .keysOf(shown)
              .append(List.of(LongColumn.of(Arrays.stream(shown).asLongStream().toArray())));
      IntArrayList good = new IntArrayList();
      failures
          .apply(
              rows,
              some -> {
                Shown unused = shown(lastColumn(some));
                return some;
              })
          .forEachRemaining(some -> good.addElements(good.size(), lastColumn(some)));
      return shown(good.toIntArray());
    }
  }

  private Shown shown(int[] some) {
    List<Column> results = new ArrayList<>(plain.results(plain.export(some)));
    sets.forEach(set -> results.addAll(set.results(some)));
    return new Shown(some, new Batch(results, some.length));
  }

  /** With no keys there is one group, even if it has no rows. */
  private boolean canLoseGroups() {
    return plan.plain().kind().isPresent() && !plan.plain().keys().isEmpty();
  }

  private int[] withRows(int[] some, LongPredicate isWanted) {
    long[] rows = plain.rowCounts(some);
    return IntStream.range(0, some.length)
        .filter(i -> isWanted.test(rows[i]))
        .map(i -> some[i])
        .toArray();
  }

  private static int[] lastColumn(Batch rows) {
    return Arrays.stream(rows.longs(rows.columns().size() - 1), 0, rows.size())
        .mapToInt(Math::toIntExact)
        .toArray();
  }
}
