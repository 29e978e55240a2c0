package dev.strum.engine.sql.syntax;

import dev.strum.columns.Type;
import dev.strum.engine.plan.Move;
import dev.strum.engine.plan.Statement;
import dev.strum.engine.plan.Table;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParserPos;

/** A statement as it was written, before its names mean anything. */
public sealed interface Syntax {
  /** Whether all that this does is to change the session. */
  default boolean isDeclaration() {
    return this instanceof Set
        || this instanceof CreateView
        || this instanceof CreateTableAs
        || this instanceof CreateFunction
        || this instanceof DropFunction
        || (this instanceof CreateTable create && !create.isStream())
        || (this instanceof CreateLike like && like.own().isDeclaration())
        || (this instanceof Drop drop && (drop.kind() == Kind.TABLE || drop.kind() == Kind.VIEW));
  }

  record Select(SqlNode query) implements Syntax {}

  /** With no columns named, all stored ones are meant. */
  record Insert(SqlIdentifier table, List<SqlNode> columns, SqlNode query, Supplier<String> text)
      implements Syntax {}

  record Explain(Syntax statement) implements Syntax {}

  record Set(String key, String value, SqlParserPos place) implements Syntax {}

  /** With no columns named, the query names them. */
  record CreateView(SqlIdentifier name, boolean ifNotExists, List<SqlNode> columns, SqlNode query)
      implements Syntax {}

  record CreateFunction(
      SqlIdentifier name, boolean ifNotExists, String className, SqlParserPos classPlace)
      implements Syntax {}

  record DropFunction(SqlIdentifier name, boolean ifExists) implements Syntax {}

  record ShowFunctions(boolean withBuiltIn) implements Syntax {}

  /** What a CREATE or a DROP is about. */
  enum Kind {
    TABLE,
    VIEW,
    STREAM,
    QUERY
  }

  record Drop(SqlIdentifier name, Kind kind, boolean ifExists) implements Syntax {}

  record CreateStreamAs(
      SqlIdentifier name,
      boolean ifNotExists,
      Map<String, String> options,
      SqlNode query,
      Supplier<String> text)
      implements Syntax {}

  record ReplaceStreamAs(CreateStreamAs version) implements Syntax {}

  record Recompute(SqlIdentifier query, SqlNode from, SqlNode to) implements Syntax {}

  record Advance(SqlIdentifier stream, SqlNode time) implements Syntax {}

  record AddColumn(SqlIdentifier stream, boolean ifNotExists, Column column) implements Syntax {}

  record SetOptions(SqlIdentifier stream, Map<String, String> options) implements Syntax {}

  record SetTopicMode(String topic, boolean mesh) implements Syntax {}

  record MoveTasks(SqlIdentifier query, Move move) implements Syntax {}

  record Show(Statement.Subject subject) implements Syntax {}

  record ShowCreate(SqlIdentifier name) implements Syntax {}

  record ShowTables(boolean onlyViews) implements Syntax {}

  record ShowEvents(Optional<SqlIdentifier> query) implements Syntax {}

  record ShowTasks(SqlIdentifier query) implements Syntax {}

  record Describe(SqlIdentifier name) implements Syntax {}

  /** CREATE TABLE, or CREATE STREAM with columns. */
  record CreateTable(
      SqlIdentifier name,
      boolean isStream,
      boolean ifNotExists,
      List<Column> columns,
      Optional<Watermark> watermark,
      List<SqlNode> primaryKey,
      Map<String, String> options)
      implements Syntax {}

  /** Declares a table with a query's columns. An {@link Insert} of its own fills it. */
  record CreateTableAs(CreateTable own, SqlNode query) implements Syntax {}

  /** CREATE TABLE or CREATE STREAM with a LIKE clause, and what that says of each feature. */
  record CreateLike(CreateTable own, SqlIdentifier source, Map<Feature, Merging> features)
      implements Syntax {}

  /** A column of CREATE TABLE. */
  sealed interface Column {
    SqlIdentifier name();
  }

  /** One that CREATE TABLE ... AS takes from its query. */
  record SelectedColumn(SqlIdentifier name, Type type) implements Column {}

  record StoredColumn(
      SqlIdentifier name, SqlDataTypeSpec type, boolean notNull, Optional<Table.Metadata> metadata)
      implements Column {}

  record ComputedColumn(SqlIdentifier name, SqlNode definition) implements Column {}

  record Watermark(SqlIdentifier column, SqlNode definition) {}

  /** What can be taken from the other table, besides its stored columns. */
  enum Feature {
    ALL,
    CONSTRAINTS,
    DISTRIBUTION,
    GENERATED,
    METADATA,
    OPTIONS,
    PARTITIONS,
    WATERMARKS
  }

  /** Whether a feature is taken, and whether the new table's own may then take its place. */
  enum Merging {
    INCLUDING,
    EXCLUDING,
    OVERWRITING
  }
}
