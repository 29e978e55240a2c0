package dev.strum.engine.stream.access;

import dev.strum.columns.Schema;
import dev.strum.columns.Type;
import dev.strum.columns.expression.Expression;
import dev.strum.engine.plan.Table;
import dev.strum.engine.stream.StreamOptions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The stream of another's bad rows. It is not stored, but follows from the other's definition. */
public final class RejectsTable {
  private static final Schema STORED =
      Schema.of(new Schema.Field("text", Type.STRING), new Schema.Field("reason", Type.STRING));
  private static final Schema SCHEMA =
      new Schema(Stream.concat(STORED.fields().stream(), Table.HIDDEN.fields().stream()).toList());
  private static final List<Expression> DEFINITIONS =
      IntStream.range(0, SCHEMA.size())
          .<Expression>mapToObj(
              index -> new Expression.Reference(index, SCHEMA.field(index).type()))
          .toList();

  private RejectsTable() {}

  /** It has the stream's retention and owner, and the negative of its id. */
  public static Table of(Table stream) {
    Map<String, String> options = new TreeMap<>(stream.options());
    options.keySet().retainAll(List.of("retention"));
    Table rejects =
        new Table(
            stream.name() + StreamOptions.REJECTS_SUFFIX,
            STORED,
            List.of(),
            SCHEMA,
            DEFINITIONS,
            Optional.empty(),
            options,
            OptionalLong.of(-stream.streamId().orElseThrow()));
    return StreamOptions.of(stream)
        .owner()
        .map(query -> StreamOptions.ownedBy(rejects, query))
        .orElse(rejects);
  }

  public static boolean isOne(Table stream) {
    return stream.streamId().orElseThrow() < 0;
  }
}
