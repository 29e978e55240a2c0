package dev.strum.engine.sql.parser;

import dev.strum.columns.Names;
import dev.strum.columns.UserException.Category;
import dev.strum.engine.plan.Statement;
import dev.strum.engine.sql.syntax.Refusal;
import dev.strum.engine.sql.syntax.Syntax;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParserPos;

/**
 * Reads a script's statements. The queries, expressions and types in them are Calcite's to read.
 */
public final class StatementParser {
  private static final List<String> QUERY_STARTS =
      List.of("SELECT", "WITH", "VALUES", "TABLE", "(");
  private static final List<String> OTHER_STARTS =
      List.of("CREATE", "DROP", "INSERT", "EXPLAIN", "SET", "ALTER", "SHOW", "DESCRIBE");

  private static final String NO_DATA = "WITH NO DATA";

  private final Grammar grammar;
  private final DeclarationParser declarations;
  private Supplier<String> lastText = () -> "";

  private boolean isInSet;

  /** The second half of a CREATE TABLE ... AS, whose first half was given last. */
  private Optional<Syntax.Insert> filling = Optional.empty();

  public StatementParser(String script) {
    grammar = new Grammar(script);
    declarations = new DeclarationParser(grammar);
  }

  /** The next statement, if the script has one more. */
  public Optional<Syntax> next() {
    if (filling.isPresent()) {
      Syntax.Insert insert = filling.get();
      filling = Optional.empty();
      lastText = insert.text();
      return Optional.of(insert);
    }
    do {
      while (grammar.sees(";")) {
        grammar.expect(";");
      }
    } while (acceptEdgeOfSet());
    if (grammar.atEnd() && !isInSet) {
      return Optional.empty();
    }
    SqlParserPos start = grammar.place();
    if (isInSet && !grammar.sees("INSERT")) {
      throw grammar.expected("INSERT or END");
    }
    Syntax statement = statement();
    Supplier<String> text = grammar.textSince(start);
    // A session that is restored declares its tables again, and must not fill them again.
    lastText = filling.isPresent() ? () -> text.get() + " " + NO_DATA : text;
    if (!grammar.atEnd() && !grammar.accept(";")) {
      boolean startsAnother = grammar.sees("SELECT") || OTHER_STARTS.contains(grammar.word());
      throw startsAnother ? grammar.expected("\";\" before it") : grammar.unexpected();
    }
    return Optional.of(statement);
  }

  /** The text of the statement that {@link #next} last gave. */
  public Supplier<String> lastText() {
    return lastText;
  }

  /** Flink groups INSERTs to run them as one job. Here they run as they would alone. */
  private boolean acceptEdgeOfSet() {
    boolean isEdge =
        isInSet
            ? grammar.accept("END")
            : grammar.accept("EXECUTE STATEMENT SET BEGIN")
                || grammar.accept("BEGIN STATEMENT SET");
    isInSet ^= isEdge;
    return isEdge;
  }

  private Syntax statement() {
    grammar.refuse(
        "",
        "ANALYZE",
        "BEGIN",
        "CALL",
        "DELETE",
        "EXECUTE",
        "LOAD",
        "MERGE",
        "RESET",
        "TRUNCATE",
        "UPDATE",
        "UPSERT",
        "USE");
    if (acceptFunction("CREATE")) {
      return createFunction();
    }
    if (acceptFunction("DROP")) {
      boolean ifExists = grammar.accept("IF EXISTS");
      return new Syntax.DropFunction(grammar.name(), ifExists);
    }
    if (grammar.sees("CREATE")) {
      return create();
    }
    if (grammar.accept("DROP")) {
      Syntax.Kind kind = kind("DROP ", EnumSet.allOf(Syntax.Kind.class));
      boolean ifExists = grammar.accept("IF EXISTS");
      return new Syntax.Drop(grammar.name(), kind, ifExists);
    }
    if (grammar.sees("ALTER")) {
      return new AlterParser(grammar, declarations).alter();
    }
    if (grammar.accept("SHOW")) {
      return show();
    }
    if (grammar.accept("DESCRIBE") || grammar.accept("DESC")) {
      grammar.accept("STREAM");
      return new Syntax.Describe(grammar.name());
    }
    if (grammar.accept("SET")) {
      SqlParserPos place = grammar.place();
      String key = grammar.text();
      grammar.expect("=");
      return new Syntax.Set(key, grammar.text(), place);
    }
    if (grammar.accept("EXPLAIN PLAN FOR") || grammar.accept("EXPLAIN")) {
      grammar.refuse(
          "EXPLAIN ",
          "ANALYZE",
          "CHANGELOG_MODE",
          "ESTIMATED_COST",
          "JSON_EXECUTION_PLAN",
          "PLAN_ADVICE");
      return new Syntax.Explain(explained());
    }
    return queryOrInsert();
  }

  /** All functions are temporary. */
  private boolean acceptFunction(String verb) {
    return Stream.of(" ", " TEMPORARY ", " TEMPORARY SYSTEM ")
        .anyMatch(scope -> grammar.accept(verb + scope + "FUNCTION"));
  }

  private Syntax createFunction() {
    boolean ifNotExists = grammar.accept("IF NOT EXISTS");
    SqlIdentifier name = grammar.name();
    grammar.expect("AS");
    SqlParserPos place = grammar.place();
    String className = grammar.text();
    grammar.refuse("", "LANGUAGE PYTHON");
    if (!grammar.accept("LANGUAGE JAVA")) {
      grammar.accept("LANGUAGE SCALA");
    }
    if (grammar.sees("USING")) {
      throw new Refusal(Category.UNSUPPORTED, grammar.place(), "SQL cannot name a jar")
          .advise("Leave USING out, and start Strum with --functions and the jar's folder");
    }
    return new Syntax.CreateFunction(name, ifNotExists, className, place);
  }

  private Syntax explained() {
    SqlParserPos start = grammar.place();
    Syntax statement = grammar.sees("CREATE") ? create() : queryOrInsert();
    if (statement instanceof Syntax.CreateTable
        || statement instanceof Syntax.CreateLike
        || statement instanceof Syntax.CreateTableAs
        || statement instanceof Syntax.CreateView) {
      throw new Refusal(
          Category.INVALID_QUERY,
          start,
          "EXPLAIN takes a SELECT, an INSERT or CREATE STREAM ... AS");
    }
    return statement instanceof Syntax.ReplaceStreamAs replace ? replace.version() : statement;
  }

  private Syntax show() {
    for (Statement.Subject subject : Statement.Subject.values()) {
      if (grammar.accept(subject.name())) {
        return new Syntax.Show(subject);
      }
    }
    if (grammar.sees("FUNCTIONS") || grammar.sees("USER FUNCTIONS")) {
      boolean withBuiltIn = !grammar.accept("USER");
      grammar.expect("FUNCTIONS");
      return new Syntax.ShowFunctions(withBuiltIn);
    }
    if (grammar.accept("CREATE TABLE") || grammar.accept("CREATE VIEW")) {
      return new Syntax.ShowCreate(grammar.name());
    }
    if (grammar.accept("TABLES")) {
      return new Syntax.ShowTables(false);
    }
    if (grammar.accept("VIEWS")) {
      return new Syntax.ShowTables(true);
    }
    if (grammar.accept("COLUMNS FROM") || grammar.accept("COLUMNS IN")) {
      return new Syntax.Describe(grammar.name());
    }
    if (grammar.accept("EVENTS")) {
      return new Syntax.ShowEvents(
          grammar.accept("FOR") ? Optional.of(grammar.name()) : Optional.empty());
    }
    if (grammar.accept("TASKS")) {
      grammar.expect("FOR");
      return new Syntax.ShowTasks(grammar.name());
    }
    throw grammar.expected(
        "NODES, STREAMS, QUERIES, BOARD, TOPICS, EVENTS, TASKS FOR, TABLES, VIEWS, COLUMNS FROM, FUNCTIONS, CREATE TABLE or CREATE VIEW");
  }

  private Syntax queryOrInsert() {
    grammar.refuse("", "INSERT OVERWRITE");
    SqlParserPos start = grammar.place();
    if (grammar.accept("INSERT")) {
      grammar.expect("INTO");
      SqlIdentifier table = grammar.name();
      grammar.refuse("INSERT with ", "PARTITION");
      boolean listsColumns =
          grammar.sees("(") && QUERY_STARTS.stream().noneMatch(word -> grammar.sees("( " + word));
      List<SqlNode> columns = listsColumns ? grammar.names() : List.of();
      return new Syntax.Insert(table, columns, query(), grammar.textSince(start));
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
    SqlParserPos start = grammar.place();
    grammar.expect("CREATE");
    if (grammar.accept("OR REPLACE STREAM")) {
      SqlIdentifier name = grammar.name();
      if (!grammar.sees("WITH") && !grammar.sees("AS")) {
        throw Refusal.invalid(
                name, "OR REPLACE is for a stream that a query computes, with AS SELECT")
            .advise("ALTER STREAM changes one that has columns");
      }
      return new Syntax.ReplaceStreamAs(createStreamAs(name, false, declarations.options(), start));
    }
    Syntax.Kind kind = kind("CREATE ", EnumSet.complementOf(EnumSet.of(Syntax.Kind.QUERY)));
    boolean ifNotExists = grammar.accept("IF NOT EXISTS");
    SqlIdentifier name = grammar.name();
    if (kind == Syntax.Kind.STREAM && (grammar.sees("WITH") || grammar.sees("AS"))) {
      Map<String, String> options = declarations.options();
      if (grammar.sees("LIKE")) {
        return declarations.like(
            DeclarationParser.withoutColumns(name, true, ifNotExists, options));
      }
      return createStreamAs(name, ifNotExists, options, start);
    }
    if (kind != Syntax.Kind.VIEW) {
      return createTable(name, kind == Syntax.Kind.STREAM, ifNotExists, start);
    }
    List<SqlNode> columns = grammar.sees("(") ? grammar.names() : List.of();
    declarations.skipComment();
    grammar.expect("AS");
    return new Syntax.CreateView(name, ifNotExists, columns, query());
  }

  private Syntax.CreateStreamAs createStreamAs(
      SqlIdentifier name, boolean ifNotExists, Map<String, String> options, SqlParserPos start) {
    grammar.expect("AS");
    return new Syntax.CreateStreamAs(name, ifNotExists, options, query(), grammar.textSince(start));
  }

  /** Reads what a CREATE or a DROP is about. All tables and views are temporary. */
  private Syntax.Kind kind(String verb, Set<Syntax.Kind> kinds) {
    grammar.refuse(verb, "TEMPORARY STREAM");
    grammar.accept("TEMPORARY");
    grammar.refuse(
        verb,
        "CATALOG",
        "DATABASE",
        "FUNCTION",
        "SYSTEM FUNCTION",
        "MATERIALIZED",
        "MODEL",
        "OR REPLACE");
    for (Syntax.Kind kind : kinds) {
      if (grammar.accept(kind.name())) {
        return kind;
      }
    }
    throw grammar.expected(
        kinds.contains(Syntax.Kind.QUERY)
            ? "TABLE, VIEW, STREAM or QUERY"
            : "TABLE, VIEW or STREAM");
  }

  private Syntax createTable(
      SqlIdentifier name, boolean isStream, boolean ifNotExists, SqlParserPos start) {
    boolean hasColumns = Stream.of("WITH", "LIKE", "AS").noneMatch(grammar::sees);
    Syntax.CreateTable own =
        hasColumns
            ? declarations.table(name, isStream, ifNotExists)
            : DeclarationParser.withoutColumns(name, isStream, ifNotExists, declarations.options());
    if (isStream) {
      grammar.refuse("CREATE STREAM with both columns and ", "AS");
    }
    if (grammar.accept("AS")) {
      return createTableAs(own, start);
    }
    if (grammar.sees("LIKE")) {
      return declarations.like(own);
    }
    if (!hasColumns) {
      throw grammar.expected("the columns before WITH, or LIKE or AS after it");
    }
    return own;
  }

  private Syntax createTableAs(Syntax.CreateTable own, SqlParserPos start) {
    SqlNode query = query();
    if (!grammar.accept(NO_DATA)) {
      filling =
          Optional.of(new Syntax.Insert(own.name(), List.of(), query, grammar.textSince(start)));
    }
    return new Syntax.CreateTableAs(own, query);
  }
}
