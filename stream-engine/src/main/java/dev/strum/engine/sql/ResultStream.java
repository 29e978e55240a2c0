package dev.strum.engine.sql;

import dev.strum.columns.RowKind;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Stretch;
import dev.strum.engine.plan.Table;
import dev.strum.engine.planner.Changes;
import dev.strum.engine.sql.relation.Relation;
import dev.strum.engine.sql.relation.TimeRole;
import dev.strum.engine.sql.relation.TimeRole.OfWindow;
import dev.strum.engine.sql.relation.TimeRole.Part;
import dev.strum.engine.sql.syntax.NameLists;
import dev.strum.engine.sql.syntax.Refusal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlNode;

/** The stream that holds a query's result, and how the query's time becomes the stream's. */
final class ResultStream {
  /** The columns that can be the event time, the best first. */
  private static final List<Predicate<TimeRole>> CANDIDATES =
      List.of(
          role -> role.is(Part.TIME),
          TimeRole::isEventTime,
          role -> role.is(Part.START),
          role -> role.is(Part.END));

  private ResultStream() {}

  static Table of(String name, Relation rows, Map<String, String> options) {
    return Table.plainStream(name, rows.plan().schema(), eventTime(rows.roles()), options, 0);
  }

  /** The stream of an updating result. With several partitions, each row's changes stay in one. */
  static Table ofChanges(
      String name, Changes changes, List<TimeRole> roles, Map<String, String> options) {
    Plan plan = changes.shown();
    List<String> names = plan.schema().names();
    Map<String, String> keyed = new HashMap<>(options);
    if (options.containsKey("partitions")) {
      List<String> key =
          changes
              .uniqueKey()
              .filter(columns -> !columns.isEmpty())
              .map(columns -> columns.stream().map(names::get).toList())
              .orElse(names.subList(0, names.size() - 1));
      keyed.putIfAbsent("key", String.join(",", key));
    }
    TimeRole none = new TimeRole.None("its rows are updating");
    List<TimeRole> kept = new ArrayList<>(Collections.nCopies(names.size(), none));
    // Corrections keep to the watermark, which then says how far the result is final.
    if (changes.plan() instanceof Plan.Corrected) {
      Collections.copy(kept, roles);
    }
    return of(name, new Relation(plan, kept), keyed);
  }

  /** Refuses a column that would be taken for the rows' kinds. */
  static void refuseKinds(Relation rows, SqlNode query) {
    if (NameLists.indexOf(RowKind.COLUMN, rows.names()) >= 0) {
      throw Refusal.invalid(
              query,
              Refusal.quote(RowKind.COLUMN)
                  + " is the column that tells the changes of an updating result apart")
          .advise("Give this one another name");
    }
  }

  /** How far a query's watermark must be held back to speak for a column, if it can. */
  static OptionalLong holdBackMicros(TimeRole role) {
    if (role instanceof OfWindow column) {
      return OptionalLong.of(Math.max(column.microsTo(Part.TIME), 0));
    }
    return role.isEventTime() ? OptionalLong.of(0) : OptionalLong.empty();
  }

  static Stretch stretchOf(TimeRole role) {
    return role instanceof OfWindow column
        ? new Stretch(-column.microsTo(Part.START), column.microsTo(Part.END))
        : Stretch.INSTANT;
  }

  private static Optional<Table.EventTime> eventTime(List<TimeRole> roles) {
    return CANDIDATES.stream()
        .flatMap(candidate -> columns(roles, candidate))
        .findFirst()
        .map(
            column ->
                new Table.EventTime(
                    column, 0, columns(roles, role -> isLater(role, roles.get(column))).toList()));
  }

  private static boolean isLater(TimeRole role, TimeRole than) {
    return role instanceof OfWindow later
        && than instanceof OfWindow earlier
        && earlier.microsTo(later.part()) > 0;
  }

  private static Stream<Integer> columns(List<TimeRole> roles, Predicate<TimeRole> wanted) {
    return IntStream.range(0, roles.size()).filter(i -> wanted.test(roles.get(i))).boxed();
  }
}
