package dev.strum.engine.sql;

import dev.strum.columns.UserException;
import dev.strum.columns.expression.Expression;
import dev.strum.engine.sql.expression.SubqueryNames;
import dev.strum.engine.sql.parser.Grammar;
import dev.strum.engine.sql.syntax.Limits;
import dev.strum.engine.sql.syntax.Refusal;
import java.util.List;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParserPos;

/**
 * A condition on the fields of an event, which has no schema.
 *
 * @param test a BOOLEAN whose references number the {@code fields}. A reference reads its field as
 *     a DOUBLE, a STRING or a BOOLEAN, or as a TINYINT that is 1 for any value at all
 */
public record EventCondition(List<String> fields, Expression test) {
  public static final int MAX_CHARACTERS = 16_384;

  /** Of the expression as a tree. Protobuf reads messages to a depth of 100. */
  static final int MAX_DEPTH = 64;

  private static final int MAX_PARTS = 20_000;

  /**
   * Parses what would follow WHERE. Safe for any thread, but the first call loads the grammar.
   *
   * @throws UserException with the place and the cause of the first fault
   */
  public static EventCondition parse(String text) {
    try {
      if (text.length() > MAX_CHARACTERS) {
        throw Limits.exceeded(
            SqlParserPos.ZERO, "a condition may have " + MAX_CHARACTERS + " characters");
      }
      Grammar grammar = new Grammar(text);
      SqlNode syntax = grammar.expression();
      if (!grammar.atEnd()) {
        throw grammar.unexpected();
      }
      if (SubqueryNames.areIn(syntax)) {
        throw Refusal.invalid(syntax, "a condition on events cannot hold a subquery");
      }
      FieldBinder binder = new FieldBinder();
      Expression test = binder.condition(syntax);
      Limits.check(test, syntax, MAX_PARTS, MAX_DEPTH);
      if (test.readsClock()) {
        throw Refusal.invalid(syntax, "a condition on events cannot read the clock");
      }
      if (isNested(test)) {
        throw Refusal.unsupported(syntax, "an ARRAY, a MAP or a ROW in a condition on events");
      }
      return new EventCondition(binder.fields(), test);
    } catch (Refusal refusal) {
      throw refusal.in(text, "the condition");
    }
  }

  private static boolean isNested(Expression expression) {
    return expression.type().isNested()
        || (expression instanceof Expression.Call call
            && call.arguments().stream().anyMatch(EventCondition::isNested));
  }
}
