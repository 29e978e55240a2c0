package dev.strum.engine.sql;

import dev.strum.columns.Schema;
import dev.strum.engine.sql.relation.Namespace;
import dev.strum.engine.sql.syntax.NameLists;
import dev.strum.engine.sql.syntax.Refusal;
import dev.strum.engine.sql.syntax.Syntax;
import dev.strum.engine.sql.syntax.Syntax.Feature;
import dev.strum.engine.sql.syntax.Syntax.Merging;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;

/** Writes out a CREATE that takes its columns from elsewhere, as the statement it stands for. */
final class Likeness {

  private final Syntax.CreateLike like;
  private final Syntax.CreateTable own;
  private final Syntax.CreateTable source;

  private Likeness(Syntax.CreateLike like, Syntax.CreateTable source) {
    this.like = like;
    this.source = source;
    own = like.own();
  }

  static Syntax.CreateTable merge(Syntax.CreateLike like, Namespace.Entry source) {
    if (!(source instanceof Namespace.DeclaredTable declared) || declared.syntax().isEmpty()) {
      throw Refusal.unsupported(like.source(), "LIKE a view or a stream");
    }
    return new Likeness(like, declared.syntax().get()).merged();
  }

  /** The query's columns, in the types that the list gives any of them, and then computed ones. */
  static Syntax.CreateTable merge(Syntax.CreateTableAs create, Schema selected) {
    Syntax.CreateTable own = create.own();
    List<Syntax.Column> columns = new ArrayList<>();
    for (Schema.Field field : selected.fields()) {
      SqlIdentifier name = new SqlIdentifier(field.name(), create.query().getParserPosition());
      columns.add(new Syntax.SelectedColumn(name, field.type()));
    }
    NameLists.distinct(own.columns().stream().map(Syntax.Column::name).toList());
    for (Syntax.Column column : own.columns()) {
      if (column instanceof Syntax.StoredColumn) {
        columns.set(NameLists.resolve(column.name(), "column", selected.names()), column);
      } else {
        columns.add(column);
      }
    }
    return new Syntax.CreateTable(
        own.name(),
        own.isStream(),
        own.ifNotExists(),
        columns,
        own.watermark(),
        own.primaryKey(),
        own.options());
  }

  private Syntax.CreateTable merged() {
    return new Syntax.CreateTable(
        own.name(),
        own.isStream(),
        own.ifNotExists(),
        columns(),
        choose(Feature.WATERMARKS, "a WATERMARK", own.watermark(), source.watermark()),
        choose(Feature.CONSTRAINTS, "a PRIMARY KEY", primaryKey(own), primaryKey(source))
            .orElse(List.of()),
        options());
  }

  private List<Syntax.Column> columns() {
    List<Syntax.Column> columns = new ArrayList<>(source.columns());
    if (merging(Feature.GENERATED) == Merging.EXCLUDING) {
      columns.removeIf(Syntax.ComputedColumn.class::isInstance);
    }
    if (merging(Feature.METADATA) == Merging.EXCLUDING) {
      columns.removeIf(
          column -> column instanceof Syntax.StoredColumn stored && stored.metadata().isPresent());
    }
    List<String> taken = columns.stream().map(column -> column.name().getSimple()).toList();
    for (Syntax.Column column : own.columns()) {
      int place = NameLists.indexOf(column.name().getSimple(), taken);
      if (place < 0) {
        columns.add(column);
      } else if (columns.get(place) instanceof Syntax.ComputedColumn
          && merging(Feature.GENERATED) == Merging.OVERWRITING) {
        columns.set(place, column);
      } else {
        throw clash(column.name(), "the column " + Refusal.quote(taken.get(place)));
      }
    }
    return columns;
  }

  /** A table's options mean nothing to a stream, which therefore takes them only if it asks. */
  private Map<String, String> options() {
    Map<String, String> options = new LinkedHashMap<>();
    boolean isTaken = !own.isStream() || like.features().containsKey(Feature.OPTIONS);
    if (isTaken && merging(Feature.OPTIONS) != Merging.EXCLUDING) {
      options.putAll(source.options());
    }
    own.options()
        .forEach(
            (key, value) -> {
              if (options.put(key, value) != null
                  && merging(Feature.OPTIONS) == Merging.INCLUDING) {
                throw clash(like.source(), "the option '" + key + "'");
              }
            });
    return Collections.unmodifiableMap(options);
  }

  private <T> Optional<T> choose(Feature feature, String name, Optional<T> its, Optional<T> other) {
    if (its.isPresent() && other.isPresent() && merging(feature) == Merging.INCLUDING) {
      throw clash(like.source(), name);
    }
    return its.isPresent() || merging(feature) == Merging.EXCLUDING ? its : other;
  }

  private static Optional<List<SqlNode>> primaryKey(Syntax.CreateTable table) {
    return Optional.of(table.primaryKey()).filter(key -> !key.isEmpty());
  }

  private Merging merging(Feature feature) {
    Merging usual = feature == Feature.OPTIONS ? Merging.OVERWRITING : Merging.INCLUDING;
    return like.features().getOrDefault(feature, like.features().getOrDefault(Feature.ALL, usual));
  }

  private Refusal clash(SqlNode place, String what) {
    return Refusal.invalid(
        place, Refusal.quote(like.source().getSimple()) + " has " + what + " already");
  }
}
