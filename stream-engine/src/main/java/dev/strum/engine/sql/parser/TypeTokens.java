package dev.strum.engine.sql.parser;

import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.ARRAY;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.AS;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.COMMA;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.EOF;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.GT;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.LPAREN;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.LT;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.MAP;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.MULTISET;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.NOT;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.NULL;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.QUOTED_STRING;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.RETURNING;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.ROW;
import static org.apache.calcite.sql.parser.impl.SqlParserImplConstants.RPAREN;

import dev.strum.columns.Type;
import dev.strum.engine.sql.syntax.DataTypes;
import dev.strum.engine.sql.syntax.Refusal;
import java.util.Set;
import org.apache.calcite.sql.parser.impl.Token;

/**
 * Respells Flink's nested types as Calcite reads them: {@code ARRAY<INT NOT NULL>} as {@code INT
 * ARRAY}, and {@code ROW<time INT 'comment'>} as {@code ROW(`time` INT)}.
 */
final class TypeTokens {
  private static final Set<Integer> AFTER_A_TYPE =
      Set.of(COMMA, GT, RPAREN, NOT, NULL, QUOTED_STRING, EOF);

  private TypeTokens() {}

  /** Respells the type that follows a token, if a nested one does. */
  static void respellAfter(Token before) {
    Token first = before.next;
    boolean opens = first.next.kind == LT;
    // Elsewhere, MAP may be a column that is compared, and ROW a value.
    boolean isDeclared =
        before.kind == AS || before.kind == RETURNING || !ReservedWords.precedesName(before);
    if (opens
        && (first.kind == ARRAY
            || first.kind == MULTISET
            || first.kind == ROW
            || (first.kind == MAP && isDeclared))) {
      type(before, 1);
    }
  }

  /** Gives the last token of the type that follows one. */
  private static Token type(Token before, int depth) {
    Token first = before.next;
    Token opening = first.next;
    if (opening.kind != LT && !(first.kind == ROW && opening.kind == LPAREN)) {
      return plainType(before);
    }
    if (depth > Type.MAX_DEPTH) {
      throw DataTypes.tooDeep(Tokens.place(first));
    }
    if (first.kind == ROW) {
      return fields(opening, depth);
    }
    if (first.kind == MAP) {
      Token comma = expect(part(opening, depth), COMMA, ",");
      return expect(part(comma, depth), GT, ">");
    }
    before.next = opening.next;
    Token closing = expect(part(before, depth), GT, ">");
    closing.kind = first.kind;
    closing.image = first.image;
    return closing;
  }

  private static Token plainType(Token before) {
    Token last = before;
    int parentheses = 0;
    while (last.next.kind != EOF && (parentheses > 0 || !AFTER_A_TYPE.contains(last.next.kind))) {
      last = last.next;
      parentheses += last.kind == LPAREN ? 1 : last.kind == RPAREN ? -1 : 0;
    }
    if (last.equals(before)) {
      throw SyntaxErrors.at(Tokens.place(before.next), "a type is missing here");
    }
    return last;
  }

  private static Token fields(Token opening, int depth) {
    boolean isAngled = opening.kind == LT;
    Token last = opening;
    for (Token separator = opening;
        separator.equals(opening) || separator.kind == COMMA;
        separator = last.next) {
      Token name = separator.next;
      if (name.kind == EOF) {
        throw SyntaxErrors.at(Tokens.place(name), "a field is missing here");
      }
      Tokens.takeAsName(name);
      last = part(name, depth);
    }
    Token closing = isAngled ? expect(last, GT, ">") : expect(last, RPAREN, ")");
    opening.kind = LPAREN;
    closing.kind = RPAREN;
    return closing;
  }

  /** A type inside another, less what says nothing here: its nullability and its comment. */
  private static Token part(Token before, int depth) {
    Token last = type(before, depth + 1);
    for (int kind : new int[] {NOT, NULL, QUOTED_STRING}) {
      last.next = last.next.kind == kind ? last.next.next : last.next;
    }
    return last;
  }

  private static Token expect(Token before, int kind, String sign) {
    if (before.next.kind != kind) {
      throw SyntaxErrors.at(
          Tokens.place(before.next), "this type needs " + Refusal.quote(sign) + " here");
    }
    return before.next;
  }
}
