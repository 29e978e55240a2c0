package dev.strum.pubsub.content;

import dev.strum.columns.Batch;
import dev.strum.columns.Blob;
import dev.strum.columns.UserException;
import dev.strum.columns.UserException.Category;
import dev.strum.columns.Values;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.Expression.Call;
import dev.strum.columns.expression.Expressions;
import java.util.List;

/**
 * Bounds the constants that a condition's functions work out, as in {@code REPEAT('x', 9)}. They
 * are kept for as long as the condition is, which is weighed by its text.
 */
final class Constants {
  private static final int MAX_CHARACTERS = 1_024;
  private static final Batch ONE_ROW = new Batch(List.of(), 1);

  private Constants() {}

  /** Throws a {@link UserException} if they are too long in all. */
  static void check(Expression test) {
    requireRoom(charactersIn(test));
  }

  /** Arguments come first, so that no long text is made of other long ones. */
  private static long charactersIn(Expression expression) {
    if (!(expression instanceof Call call)) {
      return 0;
    }
    long characters = 0;
    for (Expression argument : call.arguments()) {
      characters += charactersIn(argument);
      requireRoom(characters);
    }
    if (!call.references().isEmpty()) {
      return characters;
    }
    try {
      Object value = Values.get(Expressions.evaluator(call).evaluate(ONE_ROW), call.type(), 0);
      if (value instanceof Blob blob) {
        return blob.bytes().length;
      }
      return value instanceof String text ? text.length() : 0;
    } catch (UserException noValue) {
      return characters;
    }
  }

  private static void requireRoom(long characters) {
    if (characters > MAX_CHARACTERS) {
      throw new UserException(
          Category.LIMIT_EXCEEDED,
          "the constants that a condition works out may have %d characters in all; write them out"
              .formatted(MAX_CHARACTERS));
    }
  }
}
