package dev.strum.engine.sql;

import com.google.common.collect.Sets;
import dev.strum.engine.plan.Table;
import java.time.ZoneId;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlIdentifier;

/** The tables, streams, views and WITH queries that a statement can name. Names ignore case. */
final class Catalog {
  /** What a name stands for. */
  sealed interface Entry {
    /** The rows, for a query that names them at this place. */
    Query read(SqlIdentifier name);
  }

  /**
   * A view is bound against what was declared before it, so it keeps its meaning whatever is
   * dropped or declared later. Its time zone is its reader's.
   */
  record View(Function<ZoneId, Query> inZone) implements Entry {
    /** Its text may be in an earlier script, so a refusal points at the name. */
    @Override
    public Query read(SqlIdentifier name) {
      return inZone
          .apply(Context.current().zone())
          .rewording(
              refusal -> refusal.within(name, "the view " + Refusal.quote(name.getSimple())));
    }
  }

  record WithQuery(Query query) implements Entry {
    @Override
    public Query read(SqlIdentifier name) {
      return query;
    }
  }

  /** An outside table, with the statement that declared it, or a stream. */
  record DeclaredTable(Table table, Optional<Syntax.CreateTable> syntax) implements Entry {
    DeclaredTable(Table table) {
      this(table, Optional.empty());
    }

    @Override
    public Query read(SqlIdentifier name) {
      return Query.of(table.isStream() ? rows().withoutHidden() : rows());
    }

    /** With all columns, hidden ones too. */
    Relation rows() {
      // A row and its retraction differ in their kinds and hidden columns, so queries see neither.
      int width = table.isChangelog() ? table.stored().size() - 1 : table.schema().size();
      List<Integer> all = IntStream.range(0, width).boxed().toList();
      return new Relation(ProcessingTime.scan(table, all), all.stream().map(this::role).toList());
    }

    private TimeRole role(int column) {
      String name = Refusal.quote(table.name());
      if (table.isChangelog()) {
        return new TimeRole.None("the rows of " + name + " are updating");
      }
      if (table.eventTime().isEmpty()) {
        return new TimeRole.None(
            (table.isStream() ? "the stream " : "the table ") + name + " declares no WATERMARK");
      }
      Table.EventTime time = table.eventTime().get();
      return time.column() == column || time.laterColumns().contains(column)
          ? new TimeRole.EventTime()
          : new TimeRole.None(
              "the WATERMARK of %s is for %s"
                  .formatted(name, Refusal.quote(table.schema().field(time.column()).name())));
    }
  }

  private final SortedMap<String, Entry> entries = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Map<String, Supplier<String>> texts = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private KnownStreams streams;
  private Context context = Context.DEFAULT;

  /** A name that is declared here hides a stream that has been given the same since. */
  Catalog(KnownStreams streams) {
    this.streams = streams;
  }

  Catalog copy() {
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

  Entry get(SqlIdentifier name) {
    return find(name)
        .orElseThrow(
            () ->
                Refusal.unknown(
                    name,
                    "table",
                    String.join(".", name.names),
                    Sets.union(entries.keySet(), streams.names())));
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

  void put(SqlIdentifier name, Entry entry) {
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
