package dev.strum.engine.sql;

import dev.strum.columns.UserException;
import dev.strum.engine.plan.Statement;
import dev.strum.engine.plan.Table;
import dev.strum.engine.sql.parser.StatementParser;
import dev.strum.engine.sql.syntax.Refusal;
import dev.strum.engine.sql.syntax.Syntax;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Compiles scripts, and remembers the tables and views they declare. For one thread at a time.
 *
 * <p>A script is bound twice. The first time checks all of it, against streams as its own
 * statements would leave them. The second binds each statement when its turn comes, against streams
 * as they then really are.
 */
public final class SqlCompiler {
  private static final String BYTE_ORDER_MARK = "\uFEFF";

  private final Consumer<Table> checkTable;
  private final Consumer<Statement.Set> checkSetting;
  private Catalog catalog = new Catalog(new KnownStreams(new Surroundings() {}));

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

  /** A script in which no fault was found. Its statements are numbered from 0. */
  public final class CheckedScript {
    private final String text;
    private final String origin;
    private final Surroundings surroundings;

    /** Absent for those that are passed over. */
    private final List<Optional<Syntax>> statements = new ArrayList<>();

    private final List<Optional<Statement>> drafts = new ArrayList<>();
    private final List<Supplier<String>> texts = new ArrayList<>();

    private CheckedScript(String text, String origin, Surroundings surroundings) {
      this.text = text;
      this.origin = origin;
      this.surroundings = surroundings;
    }

    public int size() {
      return statements.size();
    }

    /** A statement's text, if all that it does is to change the session. */
    public Optional<String> declaration(int number) {
      return statements
          .get(number)
          .filter(Syntax::isDeclaration)
          .map(is -> texts.get(number).get());
    }

    /** What the statements after one are going to be, but for the ids of new streams. */
    public List<Statement> after(int number) {
      return drafts.subList(number + 1, size()).stream().flatMap(Optional::stream).toList();
    }

    /**
     * Keeps a declaration, or gives what there is to run. Those before it must have been run.
     *
     * @throws UserException if someone has changed the streams since the script was checked
     */
    public Optional<Statement> bind(int number) {
      catalog.see(new KnownStreams(surroundings));
      try {
        return statements.get(number).flatMap(binder(catalog, texts.get(number))::bind);
      } catch (Refusal refusal) {
        throw refusal.in(text, origin);
      }
    }
  }

  /**
   * Checks a script, and keeps nothing of it yet.
   *
   * @param origin what messages call the script, such as its file's name
   * @param first the number of the statement to begin at. Of those before, only declarations and
   *     settings count
   * @throws UserException at the script's first fault
   */
  public CheckedScript check(String script, String origin, Surroundings surroundings, int first) {
    Catalog draft = catalog.copy();
    draft.see(new KnownStreams(surroundings));
    return check(script, origin, draft, first);
  }

  /**
   * The statements of a script that do something when run, for a caller with no ring. The streams
   * that it creates have no ids.
   *
   * @throws UserException at the script's first fault; none of its declarations is then kept
   */
  public List<Statement> compile(String script, String origin) {
    Catalog draft = catalog.copy();
    CheckedScript checked = check(script, origin, draft, 0);
    catalog = draft;
    return checked.after(-1);
  }

  private CheckedScript check(String script, String origin, Catalog draft, int first) {
    String text = script.startsWith(BYTE_ORDER_MARK) ? script.substring(1) : script;
    CheckedScript checked = new CheckedScript(text, origin, draft.streams().surroundings());
    try {
      StatementParser parser = new StatementParser(text);
      for (Optional<Syntax> next = parser.next(); next.isPresent(); next = parser.next()) {
        Optional<Syntax> kept =
            next.filter(each -> checked.size() >= first || each.isDeclaration());
        checked.statements.add(kept);
        checked.texts.add(parser.lastText());
        checked.drafts.add(kept.flatMap(binder(draft, parser.lastText())::bind));
      }
    } catch (Refusal refusal) {
      throw refusal.in(text, origin);
    }
    return checked;
  }

  private StatementBinder binder(Catalog names, Supplier<String> text) {
    return new StatementBinder(names, checkTable, checkSetting, text);
  }
}
