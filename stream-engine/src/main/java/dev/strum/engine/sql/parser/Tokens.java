package dev.strum.engine.sql.parser;

import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.ASOF;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.BTID;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.CASE;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.COMMA;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.DOT;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.DOUBLE_QUOTE;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.END;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.EOF;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.EQ;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.IDENTIFIER;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.INTERVAL;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.JOIN;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.JSON;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.JSON_OBJECT;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.JSON_OBJECTAGG;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.LBRACKET;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.LEFT;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.LOCAL;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.LPAREN;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.MINUS;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.NAMED_ARGUMENT_ASSIGNMENT;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.PLUS;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.QUOTE;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.QUOTED_STRING;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.RBRACKET;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.RPAREN;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.SECOND;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.SELECT;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.SEMICOLON;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.TABLE;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.TIME;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.TIMESTAMP;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.VALUE;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.WHEN;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.WITH;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.ZONE;

import dev.strum.engine.sql.syntax.Limits;
import java.io.StringReader;
import java.math.BigDecimal;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.parser.impl.SimpleCharStream;
import org.apache.calcite.sql.parser.impl.SqlParserImplConstants;
import org.apache.calcite.sql.parser.impl.SqlParserImplTokenManager;
import org.apache.calcite.sql.parser.impl.Token;
import org.apache.calcite.sql.parser.impl.TokenMgrError;

/**
 * Cuts a script into Calcite's tokens, and respells those where the dialect differs from Calcite's.
 * Each keeps its place in the text. The differences are so few that this spares the build a
 * generated copy of the grammar.
 */
final class Tokens {
  /** The interval units that Calcite's grammar lacks, as digits after a second's point. */
  private static final Map<String, Integer> FRACTIONS_OF_A_SECOND =
      Map.of("MILLISECOND", 3, "MILLISECONDS", 3, "MICROSECOND", 6, "MICROSECONDS", 6);

  private Tokens() {}

  /** An empty token, which the script's tokens follow. Three EOFs end them, for looking ahead. */
  static Token read(String script) {
    Token head = cut(script);
    checkNesting(head);
    for (Token before = head; before.next.kind != EOF; before = before.next) {
      TypeTokens.respellAfter(before);
    }
    Set<Token> keywords = jsonValueKeywords(head);
    for (Token before = head; before.next.kind != EOF; before = before.next) {
      if (!keywords.contains(before.next)) {
        respell(before, before.next);
      }
    }
    return head;
  }

  static SqlParserPos place(Token token) {
    return new SqlParserPos(token.beginLine, token.beginColumn, token.endLine, token.endColumn);
  }

  static String upperCase(Token token) {
    return token.image.toUpperCase(Locale.ROOT);
  }

  /** Makes a name of a word, whatever else it means. */
  static void takeAsName(Token token) {
    if (token.image.matches("\\w+") && !Character.isDigit(token.image.charAt(0))) {
      token.kind = IDENTIFIER;
    }
  }

  /** Where VALUE is no column's name: after a name in JSON_OBJECT, and in IS JSON VALUE. */
  private static Set<Token> jsonValueKeywords(Token head) {
    Set<Token> keywords = new HashSet<>();
    Deque<Integer> callers = new ArrayDeque<>();
    for (Token before = head; before.next.kind != EOF; before = before.next) {
      Token token = before.next;
      if (token.kind == LPAREN) {
        callers.push(before.kind);
      } else if (token.kind == RPAREN) {
        callers.poll();
      } else if (token.kind == VALUE && !ReservedWords.precedesName(before)) {
        int caller = callers.isEmpty() ? EOF : callers.peek();
        boolean pairs = caller == JSON_OBJECT || caller == JSON_OBJECTAGG;
        if (before.kind == JSON || (pairs && !keywords.contains(before))) {
          keywords.add(token);
        }
      }
    }
    return keywords;
  }

  private static Token cut(String script) {
    SimpleCharStream characters =
        new SimpleCharStream(new StringReader(script), 1, 1, script.length() + 1) {
          {
            setTabSize(1);
          }
        };
    SqlParserImplTokenManager lexer = new SqlParserImplTokenManager(characters, BTID);
    Token head = new Token();
    head.image = "";
    Token last = head;
    try {
      do {
        last.next = lexer.getNextToken();
        last = last.next;
        refuseStrayQuote(last);
      } while (last.kind != EOF);
    } catch (TokenMgrError error) {
      throw SyntaxErrors.at(
          new SqlParserPos(characters.getBeginLine(), characters.getBeginColumn()),
          "SQL has no use for this character, or what it opens is never closed");
    }
    last.next = lexer.getNextToken();
    last.next.next = lexer.getNextToken();
    return head;
  }

  private static void refuseStrayQuote(Token token) {
    if (token.kind == QUOTE) {
      throw SyntaxErrors.at(place(token), "this quote is never closed");
    }
    if (token.kind == DOUBLE_QUOTE) {
      throw SyntaxErrors.at(place(token), "text goes in 'single quotes' and names in `backticks`");
    }
  }

  private static void checkNesting(Token head) {
    Deque<Integer> outerRuns = new ArrayDeque<>();
    int run = 0;
    for (Token token = head.next; token.kind != EOF; token = token.next) {
      switch (token.kind) {
        case LPAREN, LBRACKET, CASE -> {
          outerRuns.push(run);
          run = 0;
        }
        case RPAREN, RBRACKET, END -> run = outerRuns.isEmpty() ? 0 : outerRuns.pop();
        case COMMA, SEMICOLON, WHEN -> run = 0;
        default -> run++;
      }
      if (outerRuns.size() > Limits.MAX_NESTING) {
        throw Limits.tooDeep(place(token), Limits.MAX_NESTING);
      }
      if (run > Limits.MAX_RUN_OF_TOKENS) {
        throw Limits.exceeded(
                place(token),
                "this expression is too long: the limit is "
                    + Limits.MAX_RUN_OF_TOKENS
                    + " words and signs")
            .advise("IN (...) takes a longer list than OR does");
      }
    }
  }

  private static void respell(Token before, Token token) {
    Token next = token.next;
    boolean namesArgument =
        next.kind == NAMED_ARGUMENT_ASSIGNMENT && Character.isLetter(token.image.charAt(0));
    if (token.kind == ASOF && next.kind == LEFT && next.next.kind == JOIN) {
      token.kind = LEFT;
      next.kind = ASOF;
    } else if (namesArgument || ReservedWords.isNameAfter(before)) {
      token.kind = IDENTIFIER;
    } else if (before.kind == DOT || (token.kind == JSON && next.kind == LPAREN)) {
      takeAsName(token);
    } else if (token.kind == EQ && next.kind == EQ && next.beginColumn == token.endColumn + 1) {
      token.next = next.next;
    } else if (token.kind == TABLE && next.kind == LPAREN && startsQuery(next.next)) {
      before.next = next;
    } else if (token.kind == IDENTIFIER && upperCase(token).equals("TIMESTAMP_LTZ")) {
      respellAsLocal(token);
    } else if (token.kind == INTERVAL) {
      respellInSeconds(next.kind == MINUS || next.kind == PLUS ? next.next : next);
    }
  }

  /** Makes {@code TIMESTAMP(3) WITH LOCAL TIME ZONE} of {@code TIMESTAMP_LTZ(3)}. */
  private static void respellAsLocal(Token type) {
    type.kind = TIMESTAMP;
    Token last =
        type.next.kind == LPAREN && type.next.next.next.kind == RPAREN ? type.next.next.next : type;
    for (int kind : List.of(ZONE, TIME, LOCAL, WITH)) {
      Token word = new Token();
      word.kind = kind;
      word.image = SqlParserImplConstants.tokenImage[kind].replace("\"", "");
      word.beginLine = last.beginLine;
      word.beginColumn = last.beginColumn;
      word.endLine = last.endLine;
      word.endColumn = last.endColumn;
      word.next = last.next;
      last.next = word;
    }
  }

  private static boolean startsQuery(Token token) {
    return token.kind == SELECT || token.kind == WITH;
  }

  /** Makes {@code '0.500' SECOND} of {@code '500' MILLISECOND}. */
  private static void respellInSeconds(Token amount) {
    Token unit = amount.next;
    Integer digits = FRACTIONS_OF_A_SECOND.get(upperCase(unit));
    String number = amount.image.replace("'", "").strip();
    if (digits != null && number.matches("[-+]?\\d{1,30}(\\.\\d{1,30})?")) {
      amount.kind = QUOTED_STRING;
      amount.image = "'" + new BigDecimal(number).movePointLeft(digits).toPlainString() + "'";
      unit.kind = SECOND;
    }
  }
}
