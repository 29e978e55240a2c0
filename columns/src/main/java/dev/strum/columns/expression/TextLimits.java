package dev.strum.columns.expression;

import dev.strum.columns.UserException;
import dev.strum.columns.UserException.Category;

/** Bounds on computed text, which could otherwise fill the heap from a tiny query. */
final class TextLimits {
  private static final int MAX_VALUE_CHARACTERS = 1_000_000;
  private static final int MAX_BATCH_CHARACTERS = 64_000_000;

  private TextLimits() {}

  /** To be called before a value is built. A double cannot overflow on the way here. */
  static void checkValue(Row row, double characters) {
    if (characters > MAX_VALUE_CHARACTERS) {
      throw row.error(
          Category.LIMIT_EXCEEDED,
          "is longer than the limit of " + MAX_VALUE_CHARACTERS + " characters");
    }
  }

  static void checkBatch(long characters) {
    if (characters > MAX_BATCH_CHARACTERS) {
      throw new UserException(
          Category.LIMIT_EXCEEDED,
          "an expression's text for one batch of rows is longer than the limit of "
              + MAX_BATCH_CHARACTERS
              + " characters");
    }
  }
}
