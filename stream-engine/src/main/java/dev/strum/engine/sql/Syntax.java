package dev.strum.engine.sql;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParserPos;

/** A statement as it was written, before its names mean anything. */
sealed interface Syntax {
  record Select(SqlNode query) implements Syntax {}

  /** With no columns named, all stored ones are meant. */
  record Insert(SqlIdentifier table, List<SqlNode> columns, SqlNode query) implements Syntax {}

  record Explain(Syntax statement) implements Syntax {}

  record Set(String key, String value, SqlParserPos place) implements Syntax {}

  /** With no columns named, the query names them. */
  record CreateView(SqlIdentifier name, boolean ifNotExists, List<SqlNode> columns, SqlNode query)
      implements Syntax {}

  record Drop(SqlIdentifier name, boolean isView, boolean ifExists) implements Syntax {}

  record CreateTable(
      SqlIdentifier name,
      boolean ifNotExists,
      List<Column> columns,
      Optional<Watermark> watermark,
      List<SqlNode> primaryKey,
      Map<String, String> options)
      implements Syntax {}

  /** A column of CREATE TABLE. */
  sealed interface Column {
    SqlIdentifier name();
  }

  record StoredColumn(SqlIdentifier name, SqlDataTypeSpec type, boolean notNull)
      implements Column {}

  record ComputedColumn(SqlIdentifier name, SqlNode definition) implements Column {}

  record Watermark(SqlIdentifier column, SqlNode definition) {}
}
