package dev.strum.engine.sql.parser;

import dev.strum.columns.UserException.Category;
import dev.strum.engine.plan.Table;
import dev.strum.engine.sql.syntax.Refusal;
import dev.strum.engine.sql.syntax.Syntax;
import dev.strum.engine.sql.syntax.Syntax.Feature;
import dev.strum.engine.sql.syntax.Syntax.Merging;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParserPos;

/** Reads what a table or a stream is declared with: its columns, its key and its options. */
record DeclarationParser(Grammar grammar) {
  /** From the parenthesis that opens its columns. */
  Syntax.CreateTable table(SqlIdentifier name, boolean isStream, boolean ifNotExists) {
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
        setPrimaryKey(primaryKey, grammar.names());
      } else {
        columns.add(column(primaryKey));
      }
    } while (grammar.accept(","));
    if (!grammar.accept(")")) {
      throw grammar.expected("\",\" or \")\"");
    }
    skipComment();
    grammar.refuse("", "PARTITIONED BY", "DISTRIBUTED");
    return new Syntax.CreateTable(
        name, isStream, ifNotExists, columns, watermark, primaryKey, options());
  }

  static Syntax.CreateTable withoutColumns(
      SqlIdentifier name, boolean isStream, boolean ifNotExists, Map<String, String> options) {
    return new Syntax.CreateTable(
        name, isStream, ifNotExists, List.of(), Optional.empty(), List.of(), options);
  }

  Syntax like(Syntax.CreateTable own) {
    grammar.expect("LIKE");
    return new Syntax.CreateLike(own, grammar.name(), readFeatures());
  }

  Syntax.Column column(List<SqlNode> primaryKey) {
    SqlIdentifier name = grammar.name();
    if (grammar.accept("AS")) {
      SqlNode definition = grammar.expression();
      skipComment();
      return new Syntax.ComputedColumn(name, definition);
    }
    grammar.refuse("the type ", "RAW", "INTERVAL");
    if (grammar.sees(",") || grammar.sees(")")) {
      throw grammar.expected("the type of " + Refusal.quote(name.getSimple()));
    }
    SqlDataTypeSpec type = grammar.type();
    boolean notNull = !grammar.accept("NULL") && grammar.accept("NOT NULL");
    Optional<Table.Metadata> metadata = Optional.empty();
    if (grammar.accept("METADATA")) {
      String key = grammar.accept("FROM") ? grammar.text() : name.getSimple();
      metadata =
          Optional.of(
              new Table.Metadata(
                  name.getSimple(), key.toLowerCase(Locale.ROOT), grammar.accept("VIRTUAL")));
    }
    grammar.refuse("a column with ", "DEFAULT");
    if (acceptPrimaryKey()) {
      setPrimaryKey(primaryKey, List.of(name));
    }
    skipComment();
    return new Syntax.StoredColumn(name, type, notNull, metadata);
  }

  private boolean acceptPrimaryKey() {
    if (grammar.accept("CONSTRAINT")) {
      grammar.name();
    }
    grammar.refuse("the constraint ", "UNIQUE", "CHECK", "FOREIGN KEY");
    return grammar.accept("PRIMARY KEY");
  }

  private void setPrimaryKey(List<SqlNode> primaryKey, List<? extends SqlNode> columns) {
    if (!primaryKey.isEmpty()) {
      throw Refusal.invalid(columns.get(0), "a table has one PRIMARY KEY at most")
          .advise("List several columns as PRIMARY KEY (a, b) NOT ENFORCED");
    }
    primaryKey.addAll(columns);
    if (!grammar.accept("NOT ENFORCED")) {
      throw Refusal.unsupported(grammar.place(), "enforcing a PRIMARY KEY")
          .advise("Add NOT ENFORCED");
    }
  }

  Map<String, String> options() {
    return grammar.accept("WITH") ? optionList() : Map.of();
  }

  Map<String, String> optionList() {
    Map<String, String> options = new LinkedHashMap<>();
    grammar.expect("(");
    while (!grammar.accept(")")) {
      if (!options.isEmpty() && !grammar.accept(",")) {
        throw grammar.expected("\",\" or \")\"");
      }
      SqlParserPos place = grammar.place();
      String key = grammar.text().toLowerCase(Locale.ROOT);
      grammar.expect("=");
      if (Table.isNote(key)) {
        throw new Refusal(Category.BAD_OPTION, place, "unknown option '" + key + "'");
      }
      if (options.put(key, grammar.text()) != null) {
        throw new Refusal(Category.BAD_OPTION, place, "the option '" + key + "' is given twice");
      }
    }
    return Collections.unmodifiableMap(options);
  }

  void skipComment() {
    if (grammar.accept("COMMENT")) {
      grammar.text();
    }
  }

  /** Reads the list that may follow the other table's name. */
  private Map<Feature, Merging> readFeatures() {
    Map<Feature, Merging> features = new EnumMap<>(Feature.class);
    if (grammar.accept("(")) {
      while (!grammar.accept(")")) {
        Merging merging = oneOf(Merging.values());
        features.put(oneOf(Feature.values()), merging);
        grammar.accept(",");
      }
    }
    return features;
  }

  private <T extends Enum<T>> T oneOf(T[] words) {
    for (T word : words) {
      if (grammar.accept(word.name())) {
        return word;
      }
    }
    throw grammar.expected(
        "one of " + String.join(", ", List.of(words).stream().map(Enum::name).toList()));
  }
}
