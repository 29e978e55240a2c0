package dev.strum.engine.sql.parser;

import com.google.common.base.Suppliers;
import com.google.common.primitives.Ints;
import dev.strum.engine.sql.syntax.Limits;
import dev.strum.engine.sql.syntax.Refusal;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.calcite.avatica.util.Casing;
import org.apache.calcite.runtime.CalciteContextException;
import org.apache.calcite.runtime.CalciteException;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.parser.SqlParserUtil;
import org.apache.calcite.sql.parser.impl.ParseException;
import org.apache.calcite.sql.parser.impl.SqlParserImpl;
import org.apache.calcite.sql.parser.impl.Token;
import org.apache.calcite.sql.validate.SqlConformanceEnum;

/**
 * A cursor over a script, which reads single words itself and larger phrases with Calcite's
 * grammar. Whatever does not parse is a {@link Refusal}.
 */
public final class Grammar extends SqlParserImpl {
  private static final int MAX_NAME_LENGTH = 1_000;

  private interface Production<T> {
    T read() throws ParseException;
  }

  private final Supplier<List<String>> lines;

  public Grammar(String script) {
    super(new StringReader(""));
    lines = Suppliers.memoize(() -> script.lines().toList());
    token = Tokens.read(script);
    setQuotedCasing(Casing.UNCHANGED);
    setUnquotedCasing(Casing.UNCHANGED);
    setIdentifierMaxLength(MAX_NAME_LENGTH);
    setConformance(SqlConformanceEnum.LENIENT);
  }

  public boolean atEnd() {
    return token.next.kind == EOF;
  }

  /** Where the next word stands. */
  SqlParserPos place() {
    return Tokens.place(token.next);
  }

  /** The text from a place to the end of the last word read. It is cut out only if asked for. */
  Supplier<String> textSince(SqlParserPos start) {
    Token last = token;
    return () -> {
      List<String> text =
          new ArrayList<>(lines.get().subList(start.getLineNum() - 1, last.endLine));
      int end = text.size() - 1;
      text.set(end, text.get(end).substring(0, last.endColumn));
      return String.join("\n", text).substring(start.getColumnNum() - 1);
    };
  }

  /** The next word, in upper case. */
  String word() {
    return Tokens.upperCase(token.next);
  }

  /** Whether a phrase, in upper case and with spaces between its words, comes next. */
  boolean sees(String phrase) {
    Token next = token.next;
    for (String word : phrase.split(" ", -1)) {
      if (!next.image.equalsIgnoreCase(word)) {
        return false;
      }
      next = next.next;
    }
    return true;
  }

  /** Refuses by name any of these phrases that comes next. */
  void refuse(String context, String... phrases) {
    for (String phrase : phrases) {
      if (sees(phrase)) {
        throw Refusal.unsupported(place(), context + phrase);
      }
    }
  }

  /** Moves past a phrase if it comes next. */
  boolean accept(String phrase) {
    boolean seen = sees(phrase);
    for (int words = seen ? phrase.split(" ", -1).length : 0; words > 0; words--) {
      getNextToken();
    }
    return seen;
  }

  void expect(String phrase) {
    if (!accept(phrase)) {
      throw expected(Refusal.quote(phrase));
    }
  }

  Refusal expected(String what) {
    return SyntaxErrors.unexpected(token).advise("Expected " + what);
  }

  String text() {
    if (token.next.kind != QUOTED_STRING) {
      throw expected("text in single quotes");
    }
    return SqlParserUtil.parseString(getNextToken().image);
  }

  int wholeNumber() {
    Integer number = Ints.tryParse(token.next.image);
    if (number == null) {
      throw expected("a whole number");
    }
    getNextToken();
    return number;
  }

  SqlIdentifier name() {
    SqlIdentifier name = read(this::SimpleIdentifier);
    if (sees(".")) {
      throw Refusal.unsupported(name, "a name of several parts")
          .advise("If the dot belongs to the name, put the name in backticks");
    }
    return name;
  }

  /** Names in parentheses. */
  List<SqlNode> names() {
    return read(this::ParenthesizedSimpleIdentifierList);
  }

  SqlDataTypeSpec type() {
    return read(this::DataType);
  }

  public SqlNode expression() {
    return read(() -> Expression(ExprContext.ACCEPT_SUB_QUERY));
  }

  SqlNode query() {
    return read(() -> OrderedQueryOrExpr(ExprContext.ACCEPT_QUERY));
  }

  private <T> T read(Production<T> production) {
    Token before = token;
    try {
      return production.read();
    } catch (ParseException error) {
      throw SyntaxErrors.misshapenAsOf(before, error.currentToken)
          .orElseGet(() -> SyntaxErrors.explain(error, getMetadata()));
    } catch (CalciteContextException error) {
      throw SyntaxErrors.misshapenAsOf(before, token).orElseGet(() -> SyntaxErrors.explain(error));
    } catch (CalciteException | IllegalArgumentException | UnsupportedOperationException error) {
      throw SyntaxErrors.at(Tokens.place(token), "the phrase that ends here is malformed");
    } catch (StackOverflowError error) {
      // Chains of joins or prefix operators nest without the parentheses that Tokens counts.
      throw Limits.tooDeep(Tokens.place(token), Limits.MAX_DEPTH);
    }
  }

  /** A refusal of the next word, which may be a reserved one that was meant as a name. */
  public Refusal unexpected() {
    return SyntaxErrors.explain(token, 1, List.of(), getMetadata());
  }
}
