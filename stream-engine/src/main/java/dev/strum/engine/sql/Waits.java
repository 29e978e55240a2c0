package dev.strum.engine.sql;

import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Table;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * The tables whose end a query waits for, each with what to say if it has none. That is judged only
 * when a statement is to run, since one view of a stream may be read both live and as a snapshot.
 */
record Waits(Map<Table, Refusal> refusals) {
  static final Waits NONE = new Waits(Map.of());

  /** Why a column is no event time after a step that waits. */
  static String heldBackBy(String step) {
    return step + " held it back until its input ended";
  }

  Waits plus(Waits other) {
    Map<Table, Refusal> all = new LinkedHashMap<>(refusals);
    other.refusals.forEach(all::putIfAbsent);
    return new Waits(all);
  }

  /** These, and a wait for the end of a plan's rows. */
  Waits plus(Plan input, Refusal refusal) {
    Map<Table, Refusal> all = new LinkedHashMap<>(refusals);
    addTables(input, refusal, all);
    return new Waits(all);
  }

  private static void addTables(Plan plan, Refusal refusal, Map<Table, Refusal> all) {
    if (plan instanceof Plan.Scan scan) {
      all.putIfAbsent(scan.table(), refusal);
    } else if (!(plan instanceof Plan.Limit limit) || limit.count() == Plan.Limit.ALL) {
      plan.inputs().forEach(input -> addTables(input, refusal, all));
    }
  }

  Waits rewording(UnaryOperator<Refusal> rewording) {
    Map<Table, Refusal> all = new LinkedHashMap<>(refusals);
    all.replaceAll((table, refusal) -> rewording.apply(refusal));
    return new Waits(all);
  }

  /** Refuses a query that would wait for ever. */
  void check(Predicate<Table> isBounded) {
    refusals.forEach(
        (table, refusal) -> {
          if (!isBounded.test(table)) {
            String name = Refusal.quote(table.name());
            throw refusal.advise(
                table.isStream()
                    ? "With strum sql --snapshot, a plain SELECT gives the answer over the rows that %s holds now"
                        .formatted(name)
                    : "As written, it works only on bounded input such as a file, and %s is live"
                        .formatted(name));
          }
        });
  }
}
