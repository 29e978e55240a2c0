package dev.strum.engine.sql;

import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.ALL;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.AND;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.AS;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.BETWEEN;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.BY;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.CASE;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.COMMA;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.CREATE;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.DISTINCT;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.DOUBLE_QUOTE;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.ELSE;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.EOF;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.FALSE;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.FROM;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.GROUP;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.HAVING;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.HOURS;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.IDENTIFIER;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.IN;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.INSERT;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.IS;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.JOIN;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.LIKE;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.LIMIT;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.LPAREN;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.MINUTE;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.NOT;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.NULL;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.ON;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.OR;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.ORDER;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.QUOTE;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.QUOTED_STRING;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.RPAREN;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.SELECT;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.TABLE;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.THEN;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.TRUE;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.UNION;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.VALUES;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.WHEN;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.WHERE;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.WITH;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.tokenImage;

import dev.strum.columns.UserException.Category;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.runtime.CalciteContextException;
import org.apache.calcite.sql.parser.SqlAbstractParserImpl.Metadata;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.parser.impl.ParseException;
import org.apache.calcite.sql.parser.impl.Token;

/** Says in a sentence why text does not parse, where Calcite lists all that could have followed. */
final class SyntaxErrors {
  private static final int MAX_EXPECTED_LISTED = 4;
  private static final int MAX_CHARACTERS_QUOTED = 40;

  /** Reserved words that are out of place far more often than they are meant as names. */
  private static final Set<Integer> CLAUSE_WORDS =
      Set.of(
          SELECT, DISTINCT, ALL, FROM, WHERE, GROUP, BY, HAVING, ORDER, LIMIT, UNION, JOIN, ON, AS,
          AND, OR, NOT, IN, IS, NULL, TRUE, FALSE, LIKE, BETWEEN, CASE, WHEN, THEN, ELSE, TABLE,
          WITH, CREATE, INSERT, VALUES);

  private SyntaxErrors() {}

  static Refusal explain(ParseException error, Metadata words) {
    // The parser looked ahead as far as the longest sequence, whose last token did not fit.
    int[][] sequences = error.expectedTokenSequences;
    int ahead = Arrays.stream(sequences).mapToInt(sequence -> sequence.length).max().orElse(1);
    Token culprit = error.currentToken;
    for (int i = 0; i < ahead; i++) {
      culprit = culprit.next;
    }
    List<Integer> expected =
        Arrays.stream(sequences)
            .filter(sequence -> sequence.length == ahead)
            .map(sequence -> sequence[ahead - 1])
            .distinct()
            .toList();
    Token before = error.currentToken;
    Token found = culprit;
    return reservedName(before, found, words)
        .orElseGet(() -> adviseOn(expected, unexpected(before, found)));
  }

  static Refusal explain(Token before, Token culprit, Metadata words) {
    return reservedName(before, culprit, words).orElseGet(() -> unexpected(before, culprit));
  }

  static Refusal explain(CalciteContextException error) {
    String cause = String.valueOf(error.getCause() == null ? null : error.getCause().getMessage());
    if (cause.startsWith("Non-query expression")) {
      cause = "a query, such as SELECT ..., must stand here";
    } else if (cause.startsWith("Query expression")) {
      cause = "a query cannot stand here";
    }
    return new Refusal(
        Category.SYNTAX,
        new SqlParserPos(
            error.getPosLine(),
            error.getPosColumn(),
            error.getEndPosLine(),
            error.getEndPosColumn()),
        "syntax error: " + cause);
  }

  static Refusal unexpected(Token before, Token culprit) {
    String shown =
        culprit.image.substring(0, Math.min(culprit.image.length(), MAX_CHARACTERS_QUOTED));
    String cause =
        switch (culprit.kind) {
          case EOF -> "the statement ends too soon";
          case QUOTE -> "this quote is never closed";
          case DOUBLE_QUOTE -> "text goes in 'single quotes' and names in `backticks`";
          default -> "unexpected " + Refusal.quote(shown);
        };
    return new Refusal(
        Category.SYNTAX,
        Tokens.place(culprit.kind == EOF ? before : culprit),
        "syntax error: " + cause);
  }

  private static Refusal adviseOn(List<Integer> expected, Refusal refusal) {
    if (expected.contains(IDENTIFIER)) {
      return expected.contains(RPAREN) && expected.contains(COMMA)
          ? refusal
          : refusal.advise(
              "Expected a name" + (expected.contains(QUOTED_STRING) ? " or a value" : ""));
    }
    if (expected.contains(MINUTE) && expected.contains(HOURS)) {
      return refusal.advise("Expected a unit, as in INTERVAL '5' MINUTE");
    }
    List<String> literals =
        expected.stream()
            .map(kind -> tokenImage[kind])
            .filter(image -> image.startsWith("\""))
            .toList();
    if (!literals.isEmpty() && literals.size() <= MAX_EXPECTED_LISTED) {
      return refusal.advise("Expected " + String.join(" or ", literals));
    }
    return expected.contains(RPAREN) ? refusal.advise("Is a \")\" or a \",\" missing?") : refusal;
  }

  /** Looks from the last word that parsed to the culprit for a reserved word used as a name. */
  private static Optional<Refusal> reservedName(Token last, Token culprit, Metadata words) {
    for (Token token = last; ; token = token.next) {
      String word = Tokens.upperCase(token);
      boolean isReserved =
          token.kind != IDENTIFIER && words.isKeyword(word) && !words.isNonReservedKeyword(word);
      boolean isInUse = token.next.kind == LPAREN || token.next.kind == QUOTED_STRING;
      if (isReserved && !isInUse && !CLAUSE_WORDS.contains(token.kind) && token != last) {
        return Optional.of(
            new Refusal(
                    Category.SYNTAX,
                    Tokens.place(token),
                    "syntax error: " + word + " is a reserved word")
                .advise("To use it as a name, put it in backticks: `" + token.image + "`"));
      }
      if (token == culprit) {
        return Optional.empty();
      }
    }
  }
}
