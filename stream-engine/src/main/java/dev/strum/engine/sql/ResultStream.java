package dev.strum.engine.sql;

import dev.strum.columns.Schema;
import dev.strum.columns.expression.Expression;
import dev.strum.engine.plan.Table;
import dev.strum.engine.sql.TimeRole.OfWindow;
import dev.strum.engine.sql.TimeRole.Part;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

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
    Schema stored = rows.plan().schema();
    Schema schema =
        new Schema(
            Stream.concat(stored.fields().stream(), Table.HIDDEN.fields().stream()).toList());
    List<Expression> definitions =
        IntStream.range(0, schema.size())
            .<Expression>mapToObj(i -> new Expression.Reference(i, schema.field(i).type()))
            .toList();
    return new Table(
        name,
        stored,
        List.of(),
        schema,
        definitions,
        eventTime(rows.roles()),
        options,
        OptionalLong.of(0));
  }

  /** How far a query's watermark must be held back to speak for a column, if it can. */
  static OptionalLong holdBackMicros(TimeRole role) {
    if (role instanceof OfWindow column) {
      return OptionalLong.of(Math.max(column.microsTo(Part.TIME), 0));
    }
    return role.isEventTime() ? OptionalLong.of(0) : OptionalLong.empty();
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
