package dev.strum.engine.sql;

import dev.strum.columns.Names;
import dev.strum.columns.UserException.Category;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParserPos;

/**
 * Reads a script's statements. The queries, expressions and types in them are Calcite's to read.
 */
final class StatementParser {
  private static final List<String> QUERY_STARTS =
      List.of("SELECT", "WITH", "VALUES", "TABLE", "(");
  private static final List<String> OTHER_STARTS =
      List.of("CREATE", "DROP", "INSERT", "EXPLAIN", "SET");

  private final Grammar grammar;

  StatementParser(String script) {
    grammar = new Grammar(script);
  }

  /** The next statement, if the script has one more. */
  Optional<Syntax> next() {
    while (grammar.sees(";")) {
      grammar.expect(";");
    }
    if (grammar.atEnd()) {
      return Optional.empty();
    }
    Syntax statement = statement();
    if (!grammar.atEnd() && !grammar.accept(";")) {
      boolean startsAnother = grammar.sees("SELECT") || OTHER_STARTS.contains(grammar.word());
      throw startsAnother ? grammar.expected("\";\" before it") : grammar.unexpected();
    }
    return Optional.of(statement);
  }

  private Syntax statement() {
    refuse(
        "",
        "ALTER",
        "ANALYZE",
        "BEGIN",
        "CALL",
        "DELETE",
        "DESC",
        "DESCRIBE",
        "EXECUTE",
        "LOAD",
        "MERGE",
        "RESET",
        "SHOW",
        "TRUNCATE",
        "UPDATE",
        "UPSERT",
        "USE");
    if (grammar.accept("CREATE")) {
      return create();
    }
    if (grammar.accept("DROP")) {
      boolean isView = isView("DROP ");
      boolean ifExists = grammar.accept("IF EXISTS");
      return new Syntax.Drop(grammar.name(), isView, ifExists);
    }
    if (grammar.accept("SET")) {
      SqlParserPos place = grammar.place();
      String key = grammar.text();
      grammar.expect("=");
      return new Syntax.Set(key, grammar.text(), place);
    }
    if (grammar.accept("EXPLAIN PLAN FOR") || grammar.accept("EXPLAIN")) {
      refuse(
          "EXPLAIN ",
          "ANALYZE",
          "CHANGELOG_MODE",
          "ESTIMATED_COST",
          "JSON_EXECUTION_PLAN",
          "PLAN_ADVICE");
      return new Syntax.Explain(queryOrInsert());
    }
    return queryOrInsert();
  }

  private Syntax queryOrInsert() {
    refuse("", "INSERT OVERWRITE");
    if (grammar.accept("INSERT")) {
      grammar.expect("INTO");
      SqlIdentifier table = grammar.name();
      refuse("INSERT with ", "PARTITION");
      boolean listsColumns =
          grammar.sees("(") && QUERY_STARTS.stream().noneMatch(start -> grammar.sees("( " + start));
      List<SqlNode> columns = listsColumns ? grammar.names() : List.of();
      return new Syntax.Insert(table, columns, query());
    }
    return new Syntax.Select(query());
  }

  private SqlNode query() {
    if (!QUERY_STARTS.contains(grammar.word())) {
      List<String> starts = new ArrayList<>(QUERY_STARTS);
      starts.addAll(OTHER_STARTS);
      throw grammar.expected(
          Names.nearest(grammar.word(), starts)
              .filter(start -> !grammar.sees(start))
              .orElse("SELECT"));
    }
    return grammar.query();
  }

  private Syntax create() {
    boolean isView = isView("CREATE ");
    boolean ifNotExists = grammar.accept("IF NOT EXISTS");
    SqlIdentifier name = grammar.name();
    if (!isView) {
      return createTable(name, ifNotExists);
    }
    List<SqlNode> columns = grammar.sees("(") ? grammar.names() : List.of();
    skipComment();
    grammar.expect("AS");
    return new Syntax.CreateView(name, ifNotExists, columns, query());
  }

  /** Reads what a CREATE or a DROP is about. All tables and views are temporary. */
  private boolean isView(String verb) {
    grammar.accept("TEMPORARY");
    refuse(
        verb,
        "STREAM",
        "CATALOG",
        "DATABASE",
        "FUNCTION",
        "SYSTEM FUNCTION",
        "MATERIALIZED",
        "MODEL",
        "OR REPLACE");
    if (grammar.accept("TABLE")) {
      return false;
    }
    if (grammar.accept("VIEW")) {
      return true;
    }
    throw grammar.expected("TABLE or VIEW");
  }

  private Syntax createTable(SqlIdentifier name, boolean ifNotExists) {
    if (grammar.sees("WITH")) {
      options();
    }
    refuse("CREATE TABLE ... ", "AS", "LIKE");
    List<Syntax.Column> columns = new ArrayList<>();
    List<SqlNode> primaryKey = new ArrayList<>();
    Optional<Syntax.Watermark> watermark = Optional.empty();
    grammar.expect("(");
    do {
      if (grammar.accept("WATERMARK FOR")) {
        SqlIdentifier column = grammar.name();
        if (watermark.isPresent()) {
          throw Refusal.invalid(column, "a table has one WATERMARK at most");
        }
        grammar.expect("AS");
        watermark = Optional.of(new Syntax.Watermark(column, grammar.expression()));
      } else if (acceptPrimaryKey()) {
        primaryKey.addAll(grammar.names());
        expectNotEnforced();
      } else {
        columns.add(column());
      }
    } while (grammar.accept(","));
    if (!grammar.accept(")")) {
      throw grammar.expected("\",\" or \")\"");
    }
    skipComment();
    refuse("", "PARTITIONED BY", "DISTRIBUTED");
    Map<String, String> options = grammar.sees("WITH") ? options() : Map.of();
    refuse("CREATE TABLE ... ", "AS", "LIKE");
    return new Syntax.CreateTable(name, ifNotExists, columns, watermark, primaryKey, options);
  }

  private Syntax.Column column() {
    SqlIdentifier name = grammar.name();
    if (grammar.accept("AS")) {
      SqlNode definition = grammar.expression();
      skipComment();
      return new Syntax.ComputedColumn(name, definition);
    }
    refuse("the type ", "ARRAY", "MAP", "MULTISET", "ROW", "RAW", "INTERVAL");
    if (grammar.sees(",") || grammar.sees(")")) {
      throw grammar.expected("the type of " + Refusal.quote(name.getSimple()));
    }
    SqlDataTypeSpec type = grammar.type();
    boolean notNull = !grammar.accept("NULL") && grammar.accept("NOT NULL");
    refuse("a column with ", "METADATA", "DEFAULT");
    if (acceptPrimaryKey()) {
      expectNotEnforced();
    }
    skipComment();
    return new Syntax.StoredColumn(name, type, notNull);
  }

  private boolean acceptPrimaryKey() {
    if (grammar.accept("CONSTRAINT")) {
      grammar.name();
    }
    refuse("the constraint ", "UNIQUE", "CHECK", "FOREIGN KEY");
    return grammar.accept("PRIMARY KEY");
  }

  private void expectNotEnforced() {
    if (!grammar.accept("NOT ENFORCED")) {
      throw Refusal.unsupported(grammar.place(), "enforcing a PRIMARY KEY")
          .advise("Add NOT ENFORCED");
    }
  }

  private Map<String, String> options() {
    Map<String, String> options = new LinkedHashMap<>();
    grammar.expect("WITH");
    grammar.expect("(");
    while (!grammar.accept(")")) {
      if (!options.isEmpty() && !grammar.accept(",")) {
        throw grammar.expected("\",\" or \")\"");
      }
      SqlParserPos place = grammar.place();
      String key = grammar.text().toLowerCase(Locale.ROOT);
      grammar.expect("=");
      if (options.put(key, grammar.text()) != null) {
        throw new Refusal(Category.BAD_OPTION, place, "the option '" + key + "' is given twice");
      }
    }
    return Collections.unmodifiableMap(options);
  }

  private void skipComment() {
    if (grammar.accept("COMMENT")) {
      grammar.text();
    }
  }

  /** Refuses by name any of these phrases that comes next. */
  private void refuse(String context, String... phrases) {
    for (String phrase : phrases) {
      if (grammar.sees(phrase)) {
        throw Refusal.unsupported(grammar.place(), context + phrase);
      }
    }
  }
}
