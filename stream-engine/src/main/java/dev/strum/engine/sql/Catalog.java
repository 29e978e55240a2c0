package dev.strum.engine.sql;

import dev.strum.engine.plan.Table;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.calcite.sql.SqlIdentifier;

/** The tables, views and WITH queries that a statement can name. Names ignore case. */
final class Catalog {
  /** What a name stands for. */
  sealed interface Entry {
    /** The rows, for a query that names them at this place. */
    Query read(SqlIdentifier name);
  }

  /** A view is bound once, so it keeps its meaning whatever is dropped or declared later. */
  record View(Query query) implements Entry {
    /** Its text may be in an earlier script, so a refusal points at the name. */
    @Override
    public Query read(SqlIdentifier name) {
      return query.rewording(
          refusal -> refusal.within(name, "the view " + Refusal.quote(name.getSimple())));
    }
  }

  record WithQuery(Query query) implements Entry {
    @Override
    public Query read(SqlIdentifier name) {
      return query;
    }
  }

  record DeclaredTable(Table table, Relation rows) implements Entry {
    @Override
    public Query read(SqlIdentifier name) {
      return Query.of(rows);
    }
  }

  private final SortedMap<String, Entry> entries = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  Catalog copy() {
    Catalog copy = new Catalog();
    copy.entries.putAll(entries);
    return copy;
  }

  Optional<Entry> find(SqlIdentifier name) {
    return name.isSimple() ? Optional.ofNullable(entries.get(name.getSimple())) : Optional.empty();
  }

  Entry get(SqlIdentifier name) {
    return find(name)
        .orElseThrow(
            () -> Refusal.unknown(name, "table", String.join(".", name.names), entries.keySet()));
  }

  void put(SqlIdentifier name, Entry entry) {
    entries.put(name.getSimple(), entry);
  }

  void remove(SqlIdentifier name) {
    entries.remove(name.getSimple());
  }
}
