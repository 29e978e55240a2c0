package dev.strum.columns.text;

/**
 * Keeps spreadsheets from running text as a formula, by an apostrophe before it. Text that already
 * looks guarded gets one more, so taking one off always gives the original.
 */
final class Formulas {
  static final byte GUARD = '\'';

  private Formulas() {}

  static boolean needsGuard(byte[] text, int from, int to) {
    int at = from;
    while (at < to && text[at] == GUARD) {
      at++;
    }
    if (at == to) {
      return false;
    }
    return switch (text[at]) {
      case '=', '@', '\t', '\r' -> true;
      case '+', '-' -> !isUnsignedNumber(text, at + 1, to);
      default -> false;
    };
  }

  /** Where text starts once its guard, if it has one, is taken off. */
  static int skipGuard(byte[] text, int from, int to) {
    return from < to && text[from] == GUARD && needsGuard(text, from, to) ? from + 1 : from;
  }

  private static boolean isUnsignedNumber(byte[] text, int from, int to) {
    int point = Bytes.skipDigits(text, from, to);
    return point == to || (text[point] == '.' && Bytes.skipDigits(text, point + 1, to) == to);
  }
}
