package dev.strum.engine.sql;

import com.google.common.collect.Sets;
import dev.strum.engine.plan.Table;
import dev.strum.engine.sql.relation.Namespace;
import dev.strum.engine.sql.syntax.Refusal;
import dev.strum.engine.sql.value.Context;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.calcite.sql.SqlIdentifier;

/** What a session has declared, over the streams of its ring. */
final class Catalog implements Namespace {

  private final SortedMap<String, Entry> entries = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Map<String, Supplier<String>> texts = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private KnownStreams streams;
  private Context context = Context.DEFAULT;

  /** A name that is declared here hides a stream that has been given the same since. */
  Catalog(KnownStreams streams) {
    this.streams = streams;
  }

  @Override
  public Catalog copy() {
    Catalog copy = new Catalog(streams);
    copy.entries.putAll(entries);
    copy.texts.putAll(texts);
    copy.context = context;
    return copy;
  }

  Context context() {
    return context;
  }

  void change(Context context) {
    this.context = context;
  }

  KnownStreams streams() {
    return streams;
  }

  void see(KnownStreams streams) {
    this.streams = streams;
  }

  /** All but the streams, by name. */
  SortedMap<String, Entry> declared() {
    return Collections.unmodifiableSortedMap(entries);
  }

  Optional<Entry> find(SqlIdentifier name) {
    if (!name.isSimple()) {
      return Optional.empty();
    }
    return Optional.ofNullable(entries.get(name.getSimple()))
        .or(() -> streams.find(name.getSimple()).map(DeclaredTable::new));
  }

  @Override
  public Entry get(SqlIdentifier name) {
    return find(name)
        .orElseThrow(
            () ->
                Refusal.unknown(
                    name,
                    "table",
                    String.join(".", name.names),
                    Sets.union(entries.keySet(), streams.names())));
  }

  @Override
  public Predicate<Table> boundedTables() {
    Surroundings surroundings = streams.surroundings();
    return table -> !table.isStream() && surroundings.isBounded(table);
  }

  /** Whether a name is free. If not, and it should be, that is refused. */
  boolean isNew(SqlIdentifier name, boolean mayExist) {
    boolean isNew = find(name).isEmpty();
    if (!isNew && !mayExist) {
      throw Refusal.invalid(
          name,
          "a %s named %s already exists"
              .formatted(
                  entries.containsKey(name.getSimple()) ? "table or view" : "stream",
                  Refusal.quote(name.getSimple())));
    }
    return isNew;
  }

  @Override
  public void put(SqlIdentifier name, Entry entry) {
    entries.put(name.getSimple(), entry);
  }

  /** As {@link #put}, with the text of the statement that does so. */
  void declare(SqlIdentifier name, Supplier<String> text, Entry entry) {
    put(name, entry);
    texts.put(name.getSimple(), text);
  }

  /** The statement that declared a table or a view. */
  String declaration(SqlIdentifier name) {
    Entry unused = get(name);
    Supplier<String> text = texts.get(name.getSimple());
    if (text == null) {
      throw Refusal.unsupported(name, "SHOW CREATE of a stream")
          .advise("DESCRIBE gives its columns");
    }
    return text.get();
  }

  void remove(SqlIdentifier name) {
    texts.remove(name.getSimple());
    entries.remove(name.getSimple());
  }
}
