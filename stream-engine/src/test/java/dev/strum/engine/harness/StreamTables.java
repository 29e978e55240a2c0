package dev.strum.engine.harness;

import dev.strum.columns.Schema;
import dev.strum.columns.expression.Expression;
import dev.strum.engine.plan.Table;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Declares streams without SQL. */
public final class StreamTables {
  private StreamTables() {}

  public static Table declare(
      String name, Schema stored, Optional<Table.EventTime> time, Map<String, String> options) {
    Schema schema =
        new Schema(
            Stream.concat(stored.fields().stream(), Table.HIDDEN.fields().stream()).toList());
    List<Expression> definitions =
        IntStream.range(0, schema.size())
            .<Expression>mapToObj(
                column -> new Expression.Reference(column, schema.field(column).type()))
            .toList();
    return new Table(
        name, stored, List.of(), schema, definitions, time, options, OptionalLong.of(0));
  }
}
