package dev.strum.engine.sql;

import dev.strum.engine.plan.Table;
import dev.strum.engine.sql.syntax.NameLists;
import dev.strum.engine.stream.StreamOptions;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Where a lasting query's rows come from, and the stream that they go to.
 *
 * @param isInsert whether INSERT started it, and not CREATE STREAM
 */
public record Flow(String query, String sql, List<Table> inputs, String target, boolean isInsert) {
  /** Whether it reads a stream, or its rejects. */
  public boolean reads(String stream) {
    return streamsOf(inputs).contains(stream);
  }

  /** Whether it writes to a stream that is not its own. */
  public boolean feeds(String stream) {
    return target.equals(stream) && !query.equals(stream);
  }

  /**
   * The names of the streams among some tables. A stream's rejects count as that stream, and a
   * query's reports as its result.
   */
  public static Set<String> streamsOf(List<Table> tables) {
    Set<String> names = NameLists.newSet();
    for (Table table : tables) {
      if (table.isStream()) {
        names.add(streamOf(table));
        StreamOptions.of(table).owner().ifPresent(names::add);
      }
    }
    return names;
  }

  /** The stream whose grants hold for this one: itself, unless it has rejects or reports. */
  public static String principalOf(Table stream) {
    return StreamOptions.of(stream).owner().orElse(streamOf(stream));
  }

  /** The name of a stream, or of the one whose rejects it holds. */
  private static String streamOf(Table stream) {
    return stream.name().replaceFirst(StreamOptions.REJECTS_SUFFIX + "$", "");
  }

  /** The outside tables among these, and those from which rows flow into the others. */
  public static List<Table> sourcesOf(List<Table> tables, Collection<Flow> flows) {
    Set<String> upstream = upstream(streamsOf(tables), flows);
    return Stream.concat(
            tables.stream(),
            flows.stream()
                .filter(flow -> upstream.contains(flow.target))
                .flatMap(flow -> flow.inputs.stream()))
        .filter(table -> !table.isStream())
        .toList();
  }

  /** These streams, and all those from which rows flow into them. */
  public static Set<String> upstream(Set<String> streams, Collection<Flow> flows) {
    Set<String> found = NameLists.newSet();
    Deque<String> waiting = new ArrayDeque<>(streams);
    while (!waiting.isEmpty()) {
      String stream = waiting.remove();
      if (found.add(stream)) {
        flows.stream()
            .filter(flow -> flow.target.equalsIgnoreCase(stream))
            .forEach(flow -> waiting.addAll(streamsOf(flow.inputs)));
      }
    }
    return found;
  }
}
