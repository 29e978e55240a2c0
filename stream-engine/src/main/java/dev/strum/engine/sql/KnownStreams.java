package dev.strum.engine.sql;

import dev.strum.engine.plan.Table;
import dev.strum.engine.sql.syntax.NameLists;
import dev.strum.engine.stream.StreamOptions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * A ring's streams and lasting queries as they will be once the statements so far have run. The
 * ring is asked only for what is needed, and once, so a name keeps one meaning.
 */
final class KnownStreams {
  private final Surroundings ring;
  private final Map<String, Optional<Table>> streams = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Map<String, Optional<Flow>> flows = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private boolean hasAllFlows;

  KnownStreams(Surroundings ring) {
    this.ring = ring;
  }

  Surroundings surroundings() {
    return ring;
  }

  Optional<Table> find(String name) {
    return isRejects(name)
        ? find(name.substring(0, name.length() - StreamOptions.REJECTS_SUFFIX.length()))
            .filter(stream -> !isRejects(stream.name()))
            .flatMap(ring::rejectsOf)
        : streams.computeIfAbsent(name, ring::findStream);
  }

  static boolean isRejects(String name) {
    String suffix = StreamOptions.REJECTS_SUFFIX;
    return name.regionMatches(true, name.length() - suffix.length(), suffix, 0, suffix.length());
  }

  Set<String> names() {
    ring.streams().forEach(stream -> streams.putIfAbsent(stream.name(), Optional.of(stream)));
    Set<String> names = NameLists.newSet();
    streams.values().forEach(stream -> stream.map(Table::name).ifPresent(names::add));
    return names;
  }

  void put(Table stream) {
    streams.put(stream.name(), Optional.of(stream));
  }

  void remove(String stream) {
    streams.put(stream, Optional.empty());
  }

  List<Flow> flows() {
    if (!hasAllFlows) {
      ring.flows().forEach(flow -> flows.putIfAbsent(flow.query(), Optional.of(flow)));
      hasAllFlows = true;
    }
    return flows.values().stream().flatMap(Optional::stream).toList();
  }

  Optional<Flow> flow(String query) {
    return flows.computeIfAbsent(query, ring::findFlow);
  }

  void start(Flow flow) {
    flows.put(flow.query(), Optional.of(flow));
  }

  /** Takes away a query, and the stream that it owns if it does. */
  void stop(Flow flow) {
    flows.put(flow.query(), Optional.empty());
    if (flow.target().equals(flow.query())) {
      remove(flow.target());
    }
  }

  /** Whether a query can wait for the end of a table. */
  boolean ends(Table table) {
    if (!table.isStream() || !ring.endsStreams()) {
      return ring.isBounded(table);
    }
    return Flow.sourcesOf(List.of(table), flows()).stream().allMatch(ring::isBounded);
  }
}
