package dev.strum.engine.sql.syntax;

import dev.strum.columns.Names;
import dev.strum.columns.UserException;
import dev.strum.columns.UserException.Category;
import dev.strum.engine.connector.Secrets;
import java.util.Collection;
import java.util.Optional;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParserPos;

/** A fault at a place in a script. It becomes a {@link UserException} where the text is at hand. */
public final class Refusal extends RuntimeException {
  private static final int MAX_NAMES_LISTED = 20;
  private static final int MAX_CHARACTERS_BESIDE_CARET = 100;

  private final Category category;
  private final SqlParserPos place;

  public Refusal(Category category, SqlParserPos place, String cause) {
    super(cause);
    this.category = category;
    this.place = place;
  }

  public static Refusal of(UserException error, SqlNode node) {
    return of(error, node.getParserPosition());
  }

  static Refusal of(UserException error, SqlParserPos place) {
    return new Refusal(error.category(), place, String.valueOf(error.getMessage()));
  }

  /** Runs a check that knows nothing of places, and gives its refusal one. */
  public static void check(SqlParserPos place, Runnable check) {
    try {
      check.run();
    } catch (UserException error) {
      throw of(error, place);
    }
  }

  public static Refusal invalid(SqlNode node, String cause) {
    return new Refusal(Category.INVALID_QUERY, node.getParserPosition(), cause);
  }

  public static Refusal unsupported(SqlParserPos place, String feature) {
    return new Refusal(Category.UNSUPPORTED, place, feature + " is not supported yet");
  }

  public static Refusal unsupported(SqlNode node, String feature) {
    return unsupported(node.getParserPosition(), feature);
  }

  /** A name of some {@code kind}, such as "column", that is not among the known ones. */
  public static Refusal unknown(SqlNode node, String kind, String name, Collection<String> known) {
    Refusal refusal =
        new Refusal(
            Category.UNKNOWN_NAME, node.getParserPosition(), "unknown " + kind + " " + quote(name));
    Optional<String> nearest = Names.nearest(name, known);
    if (nearest.isPresent()) {
      return refusal.suggest(nearest.get());
    }
    if (known.isEmpty()) {
      return refusal;
    }
    return refusal.advise(
        "Known here: "
            + String.join(", ", known.stream().distinct().limit(MAX_NAMES_LISTED).toList())
            + (known.size() > MAX_NAMES_LISTED ? ", ..." : ""));
  }

  public static String quote(String name) {
    return '"' + name + '"';
  }

  public boolean isAt(SqlNode node) {
    return place.equals(node.getParserPosition());
  }

  public boolean isOfUnknownName() {
    return category == Category.UNKNOWN_NAME;
  }

  /** This refusal with one more sentence. */
  public Refusal advise(String advice) {
    return new Refusal(category, place, getMessage() + ". " + advice);
  }

  /** This refusal at the name of something that holds its place. */
  public Refusal within(SqlNode name, String holder) {
    return new Refusal(category, name.getParserPosition(), "in " + holder + ", " + getMessage());
  }

  public Refusal suggest(String name) {
    return advise("Did you mean " + quote(name) + "?");
  }

  /** Names the place and the cause, and shows the line with a caret under the place. */
  public UserException in(String script, String origin) {
    int lineNumber = Math.max(place.getLineNum(), 1);
    String line = Secrets.maskScript(script).lines().skip(lineNumber - 1).findFirst().orElse("");
    int start = Math.min(Math.max(place.getColumnNum() - 1, 0), line.length());
    int from = Math.max(start - MAX_CHARACTERS_BESIDE_CARET, 0);
    int to = Math.min(start + MAX_CHARACTERS_BESIDE_CARET, line.length());
    int end = place.getEndLineNum() == lineNumber ? Math.min(place.getEndColumnNum(), to) : to;
    String written = script.lines().skip(lineNumber - 1).findFirst().orElse("");
    boolean isAtSecret =
        category == Category.SYNTAX
            && end > start
            && !line.regionMatches(start, written, start, end - start);
    String cause =
        isAtSecret
            ? "syntax error: an option is written 'name' = 'value'"
            : String.valueOf(getMessage());
    return new UserException(
        category,
        String.join(
            "\n",
            origin + ", line " + lineNumber + ", column " + (start + 1) + ": " + printable(cause),
            "  " + printable(line.substring(from, to)),
            "  " + " ".repeat(start - from) + "^".repeat(Math.max(end - start, 1))));
  }

  private static String printable(String text) {
    return text.replaceAll("\\p{Cc}", " ");
  }
}
