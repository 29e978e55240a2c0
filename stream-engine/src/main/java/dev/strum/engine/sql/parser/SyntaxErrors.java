package dev.strum.engine.sql.parser;

import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.ALL;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.AND;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.ARRAY;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.AS;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.ASOF;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.BACK_QUOTED_IDENTIFIER;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.BETWEEN;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.BY;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.CASE;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.COMMA;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.CONCAT;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.CREATE;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.DECIMAL_NUMERIC_LITERAL;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.DISTINCT;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.DOT;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.ELSE;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.EOF;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.EQ;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.FALSE;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.FROM;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.GE;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.GROUP;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.GT;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.HAVING;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.HOURS;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.IDENTIFIER;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.IN;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.INSERT;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.IS;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.JOIN;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.LE;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.LIKE;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.LIMIT;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.LPAREN;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.LT;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.MATCH_CONDITION;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.MINUS;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.MINUTE;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.MULTISET;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.NE;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.NE2;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.NOT;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.NULL;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.ON;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.OR;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.ORDER;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.PLUS;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.QUOTED_STRING;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.RPAREN;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.SELECT;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.SEMICOLON;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.SLASH;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.STAR;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.TABLE;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.THEN;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.TRUE;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.UNION;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.UNSIGNED_INTEGER_LITERAL;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.VALUES;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.WHEN;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.WHERE;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.WITH;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.tokenImage;

import com.google.common.base.Ascii;
import com.google.common.base.Throwables;
import dev.strum.columns.UserException.Category;
import dev.strum.engine.sql.syntax.Refusal;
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

  /** Calcite stops before one of these if what follows it does not parse. */
  private static final Set<Integer> LINKS =
      Set.of(COMMA, DOT, AND, OR, EQ, NE, NE2, LT, LE, GT, GE, PLUS, MINUS, STAR, SLASH, CONCAT);

  private static final Set<Integer> VALUE_ENDS =
      Set.of(
          IDENTIFIER,
          BACK_QUOTED_IDENTIFIER,
          QUOTED_STRING,
          UNSIGNED_INTEGER_LITERAL,
          DECIMAL_NUMERIC_LITERAL,
          RPAREN);

  private SyntaxErrors() {}

  static Refusal at(SqlParserPos place, String cause) {
    return new Refusal(Category.SYNTAX, place, "syntax error: " + cause);
  }

  static Refusal explain(ParseException error, Metadata words) {
    // The parser looked ahead as far as the longest sequence, whose last token did not fit.
    int[][] sequences = error.expectedTokenSequences;
    int ahead = Arrays.stream(sequences).mapToInt(sequence -> sequence.length).max().orElse(1);
    List<Integer> expected =
        Arrays.stream(sequences)
            .filter(sequence -> sequence.length == ahead)
            .map(sequence -> sequence[ahead - 1])
            .distinct()
            .toList();
    return explain(error.currentToken, ahead, expected, words);
  }

  /** Explains why the token that is {@code ahead} of the last one that parsed does not. */
  static Refusal explain(Token last, int ahead, List<Integer> expected, Metadata words) {
    Token before = last;
    for (int i = 1; i < ahead; i++) {
      before = before.next;
    }
    boolean endsValue =
        VALUE_ENDS.contains(before.kind) || words.isNonReservedKeyword(Tokens.upperCase(before));
    boolean failsAfterLink =
        endsValue && LINKS.contains(before.next.kind) && !expected.contains(AS);
    Token culprit = failsAfterLink ? before.next.next : before.next;
    for (Token token = last; token != culprit; token = token.next) {
      if (isReservedName(token.next, words)) {
        return reserved(token.next);
      }
    }
    return failsAfterLink ? unexpected(before.next) : adviseOn(expected, unexpected(before));
  }

  /** Every dialect spells an ASOF JOIN its own way, so one that lacks a clause is shown ours. */
  static Optional<Refusal> misshapenAsOf(Token start, Token last) {
    for (Token before = start; before != last && before.next.kind != EOF; before = before.next) {
      Token join = before.next;
      if (join.kind == ASOF && !hasAsOfClauses(join)) {
        return Optional.of(
            at(
                Tokens.place(join),
                "this join is written a [LEFT] ASOF JOIN b MATCH_CONDITION a.ts >= b.ts ON a.key = b.key, or ON TRUE for no key"));
      }
    }
    return Optional.empty();
  }

  private static boolean hasAsOfClauses(Token join) {
    boolean hasMatch = false;
    for (Token token = join; token.kind != EOF && token.kind != SEMICOLON; token = token.next) {
      hasMatch |= token.kind == MATCH_CONDITION;
      if (hasMatch && token.kind == ON) {
        return true;
      }
    }
    return false;
  }

  static Refusal explain(CalciteContextException error) {
    String cause = String.valueOf(Throwables.getRootCause(error).getMessage());
    if (cause.startsWith("Non-query expression")) {
      cause = "a query, such as SELECT ..., must stand here";
    } else if (cause.startsWith("Query expression")) {
      cause = "a query cannot stand here";
    }
    return at(new SqlParserPos(error.getPosLine(), error.getPosColumn()), cause);
  }

  /** Refuses the token that follows {@code before}. */
  static Refusal unexpected(Token before) {
    Token culprit = before.next;
    if (culprit.kind == EOF) {
      return at(Tokens.place(before), "the statement ends too soon");
    }
    Refusal refusal =
        at(
            Tokens.place(culprit),
            "unexpected "
                + Refusal.quote(Ascii.truncate(culprit.image, MAX_CHARACTERS_QUOTED, "...")));
    return before.kind == IDENTIFIER
            && culprit.kind == DECIMAL_NUMERIC_LITERAL
            && culprit.image.startsWith(".")
        ? refusal.advise(
            "A name with a dot goes in backticks: `" + before.image + culprit.image + "`")
        : refusal;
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

  private static boolean isReservedName(Token token, Metadata words) {
    String word = Tokens.upperCase(token);
    boolean isReserved =
        token.kind != IDENTIFIER && words.isKeyword(word) && !words.isNonReservedKeyword(word);
    boolean isInUse = token.next.kind == LPAREN || token.next.kind == QUOTED_STRING;
    return isReserved && !isInUse && !CLAUSE_WORDS.contains(token.kind);
  }

  private static Refusal reserved(Token token) {
    String word = Tokens.upperCase(token);
    if (token.kind == ARRAY || token.kind == MULTISET) {
      return Refusal.unsupported(Tokens.place(token), "the type " + word);
    }
    if (word.equals("AT") && Tokens.upperCase(token.next).equals("TIME")) {
      return Refusal.unsupported(Tokens.place(token), "AT TIME ZONE")
          .advise("SET 'table.local-time-zone', or use CONVERT_TZ");
    }
    return at(Tokens.place(token), word + " is a reserved word")
        .advise("To use it as a name, put it in backticks: `" + token.image + "`");
  }
}
