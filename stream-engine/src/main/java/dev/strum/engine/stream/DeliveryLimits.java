package dev.strum.engine.stream;

import dev.strum.columns.UserException;
import dev.strum.columns.text.BadRow;
import java.util.List;

/** How much a client may send as one delivery. Each check throws a {@link UserException}. */
public final class DeliveryLimits {
  /** Rows times columns. A few bytes may stand for many values, as {} does for a row of NULLs. */
  public static final int MAX_VALUES = 4 << 20;

  /** Each costs far more than its text. */
  public static final int MAX_BAD_ROWS = 100_000;

  /** In a batch, where a string that repeats is spelled only now and then. */
  public static final int MAX_TEXT_BYTES = 16 << 20;

  private DeliveryLimits() {}

  public static void checkValues(long values, String input) {
    if (values > MAX_VALUES) {
      throw tooMany(input, MAX_VALUES + " values (rows times columns)", "send it in parts");
    }
  }

  public static void checkText(long bytes, String input) {
    if (bytes > MAX_TEXT_BYTES) {
      throw tooMany(input, (MAX_TEXT_BYTES >> 20) + " MiB of text", "send it in parts");
    }
  }

  public static void checkBadRows(List<BadRow> badRows, String input) {
    if (badRows.size() > MAX_BAD_ROWS) {
      throw tooMany(input, MAX_BAD_ROWS + " bad rows", "the first is " + badRows.get(0).message());
    }
  }

  private static UserException tooMany(String input, String limit, String advice) {
    return new UserException(
        UserException.Category.LIMIT_EXCEEDED,
        "%s is over the limit of %s; %s".formatted(input, limit, advice));
  }
}
