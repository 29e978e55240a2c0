package dev.strum.columns.expression;

import dev.strum.columns.UserException;
import dev.strum.columns.UserException.Category;

/** Bounds on computed text, which could otherwise fill the heap from a tiny query. */
final class TextLimits {
  private static final int MAX_VALUE_CHARACTERS = 1_000_000;
  private static final int MAX_BATCH_BYTES = 128 << 20;

  private TextLimits() {}

  /** To be called before a value is built. A double cannot overflow on the way here. */
  static void checkValue(Row row, double characters) {
    if (characters > MAX_VALUE_CHARACTERS) {
      throw row.error(
          Category.LIMIT_EXCEEDED,
          "is longer than the limit of " + MAX_VALUE_CHARACTERS + " characters");
    }
  }

  /** A count of chars will do for {@code bytes}, as it is never more. */
  static void checkBatch(long bytes) {
    if (bytes > MAX_BATCH_BYTES) {
      throw new UserException(
          Category.LIMIT_EXCEEDED,
          "an expression's text for one batch of rows is over the limit of "
              + (MAX_BATCH_BYTES >> 20)
              + " MiB");
    }
  }
}
