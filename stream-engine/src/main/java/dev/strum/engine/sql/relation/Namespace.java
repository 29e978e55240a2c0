package dev.strum.engine.sql.relation;

import dev.strum.engine.plan.Table;
import dev.strum.engine.sql.syntax.Refusal;
import dev.strum.engine.sql.syntax.Syntax;
import dev.strum.engine.sql.value.Context;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlIdentifier;

/** The tables, streams, views and WITH queries that a query can name. Names ignore case. */
public interface Namespace {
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
    public DeclaredTable(Table table) {
      this(table, Optional.empty());
    }

    @Override
    public Query read(SqlIdentifier name) {
      return Query.of(table.isStream() ? rows().withoutHidden() : rows());
    }

    /** With all columns, hidden ones too. */
    public Relation rows() {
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

  /** Refuses a name that is unknown. */
  Entry get(SqlIdentifier name);

  /** The same names, to which more can be added without changing these. */
  Namespace copy();

  void put(SqlIdentifier name, Entry entry);

  /** Tells the outside tables whose rows are all there when a statement begins. */
  Predicate<Table> boundedTables();
}
