package dev.strum.engine.sql;

import dev.strum.columns.UserException;
import dev.strum.engine.plan.Statement;
import dev.strum.engine.plan.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Compiles scripts, and remembers the tables and views they declare. For one thread at a time. */
public final class SqlCompiler {
  private static final String BYTE_ORDER_MARK = "\uFEFF";

  private final Consumer<Table> checkTable;
  private final Consumer<Statement.Set> checkSetting;
  private Catalog catalog = new Catalog();

  /**
   * A compiler that knows no tables yet.
   *
   * @param checkTable sees each new table, and may refuse it with a {@link UserException}
   * @param checkSetting does the same for each SET
   */
  public SqlCompiler(Consumer<Table> checkTable, Consumer<Statement.Set> checkSetting) {
    this.checkTable = checkTable;
    this.checkSetting = checkSetting;
  }

  /** A compiler that takes any setting. */
  public SqlCompiler(Consumer<Table> checkTable) {
    this(checkTable, setting -> {});
  }

  /**
   * The statements of a script that do something when run.
   *
   * @param origin what messages call the script, such as its file's name
   * @throws UserException at the script's first fault; none of its declarations is then kept
   */
  public List<Statement> compile(String script, String origin) {
    String text = script.startsWith(BYTE_ORDER_MARK) ? script.substring(1) : script;
    Catalog draft = catalog.copy();
    List<Statement> statements = new ArrayList<>();
    try {
      StatementParser parser = new StatementParser(text);
      StatementBinder binder = new StatementBinder(draft, checkTable, checkSetting);
      for (Optional<Syntax> next = parser.next(); next.isPresent(); next = parser.next()) {
        binder.bind(next.get()).ifPresent(statements::add);
      }
    } catch (Refusal refusal) {
      throw refusal.in(text, origin);
    }
    catalog = draft;
    return List.copyOf(statements);
  }
}
