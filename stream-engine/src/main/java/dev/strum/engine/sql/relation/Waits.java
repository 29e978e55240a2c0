package dev.strum.engine.sql.relation;

import dev.strum.columns.expression.Expression;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Table;
import dev.strum.engine.planner.FirstRows;
import dev.strum.engine.sql.syntax.Refusal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * The tables whose end a query waits for, each with what to say if it has none. That is judged only
 * when a statement is to run, since one view of a stream may be read both live and as a snapshot.
 */
public record Waits(Map<Table, Refusal> refusals, List<Numbering> numberings) {
  static final Waits NONE = new Waits(Map.of(), List.of());

  /** A ROW_NUMBER that waits, unless a condition that is yet to come bounds it. */
  public record Numbering(Plan.Sequence step, Refusal refusal) {}

  /** Why a column is no event time after a step that waits. */
  public static String heldBackBy(String step) {
    return step + " held it back until its input ended";
  }

  public Waits plus(Waits other) {
    Map<Table, Refusal> all = new LinkedHashMap<>(refusals);
    other.refusals.forEach(all::putIfAbsent);
    return new Waits(all, Stream.concat(numberings.stream(), other.numberings.stream()).toList());
  }

  /** These, and a wait for the end of a plan's rows. */
  public Waits plus(Plan input, Refusal refusal) {
    Map<Table, Refusal> all = new LinkedHashMap<>(refusals);
    addTables(input, refusal, all);
    return new Waits(all, numberings);
  }

  public Waits plus(Numbering numbering) {
    return plus(new Waits(Map.of(), List.of(numbering)));
  }

  /** These waits of some rows, once a condition has been put on them. */
  Waits under(Plan rows, Expression condition) {
    List<Numbering> left = new ArrayList<>(numberings);
    FirstRows.boundedBy(rows, condition)
        .flatMap(step -> left.stream().filter(numbering -> numbering.step.equals(step)).findAny())
        .ifPresent(left::remove);
    return new Waits(refusals, left);
  }

  private static void addTables(Plan plan, Refusal refusal, Map<Table, Refusal> all) {
    if (plan instanceof Plan.Scan scan) {
      all.putIfAbsent(scan.table(), refusal);
    } else if (!(plan instanceof Plan.Limit limit)
        || limit.count() == Plan.Limit.ALL
        || limit.input() instanceof Plan.Order) {
      plan.inputs().forEach(input -> addTables(input, refusal, all));
    }
  }

  Waits rewording(UnaryOperator<Refusal> rewording) {
    Map<Table, Refusal> all = new LinkedHashMap<>(refusals);
    all.replaceAll((table, refusal) -> rewording.apply(refusal));
    return new Waits(
        all,
        numberings.stream()
            .map(each -> new Numbering(each.step, rewording.apply(each.refusal)))
            .toList());
  }

  /** Refuses a query that would wait for ever. */
  public void check(Predicate<Table> isBounded) {
    Map<Table, Refusal> all = new LinkedHashMap<>(refusals);
    numberings.forEach(numbering -> addTables(numbering.step, numbering.refusal, all));
    all.forEach(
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
