package dev.strum.engine.sql;

import dev.strum.engine.plan.Table;
import dev.strum.engine.stream.StreamOptions;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A ring's streams and lasting queries as they will be once the statements so far have run. The
 * ring is asked only for what is needed, and once, so a name keeps one meaning.
 */
final class KnownStreams {
  private final Surroundings ring;
  private final Map<String, Optional<Table>> streams = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private @Nullable Map<String, Flow> flows;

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

  Collection<Flow> flows() {
    return flowsByQuery().values();
  }

  Optional<Flow> flow(String query) {
    return Optional.ofNullable(flowsByQuery().get(query));
  }

  void start(Flow flow) {
    flowsByQuery().put(flow.query(), flow);
  }

  /** Takes away a query, and the stream that it owns if it does. */
  void stop(Flow flow) {
    flowsByQuery().remove(flow.query());
    if (flow.target().equals(flow.query())) {
      remove(flow.target());
    }
  }

  private Map<String, Flow> flowsByQuery() {
    if (flows == null) {
      flows = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
      for (Flow flow : ring.flows()) {
        flows.put(flow.query(), flow);
      }
    }
    return flows;
  }
}
