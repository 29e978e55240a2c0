package dev.strum.columns.text;

/**
 * Splits the records of a chunk that need no special care, which are nearly all: those of the usual
 * width, whose fields have no padding or escapes. It takes one field of every record at a time, as
 * a processor can overlap those searches and foresee their lengths, which halves the time.
 */
final class RegularCsvRecords {
  private static final int IRREGULAR = Integer.MAX_VALUE;

  private final Records records;
  private final byte separator;
  private final byte quote;

  /** The bytes that may mean something at the start of a field. */
  private final boolean[] special = new boolean[256];

  /** Where each record's next field starts. */
  private final int[] next;

  RegularCsvRecords(Records records, byte separator, byte quote) {
    this.records = records;
    this.separator = separator;
    this.quote = quote;
    for (int character : new int[] {' ', '\t', '#', Formulas.GUARD, quote, 0xEF}) {
      special[character] = character != separator;
    }
    next = new int[records.count];
    for (int record = 0; record < next.length; record++) {
      next[record] = records.from(record);
    }
  }

  /**
   * Finds the next field of every record.
   *
   * @param bounds takes the fields, as {@link Cells#bounds} has them
   * @param first whether it is their first, which if empty may begin an empty row
   */
  void splitField(int[] bounds, boolean first) {
    byte[] text = records.text;
    for (int record = 0; record < next.length; record++) {
      int from = next[record];
      int end = records.to(record);
      int to = from > end ? IRREGULAR : Bytes.indexOf(text, from, end, separator);
      int after = to + 1;
      if (to != IRREGULAR && special[Byte.toUnsignedInt(text[from])]) {
        to = closingQuote(from++, end);
        after = to + 2;
      }
      if (to == IRREGULAR || (first && from == to)) {
        next[record] = IRREGULAR;
      } else {
        bounds[2 * record] = from;
        bounds[2 * record + 1] = from == to ? 0 : to;
        next[record] = after;
      }
    }
  }

  /** Whether the fields that were split are all of a record, and were all regular. */
  boolean isDone(int record) {
    return next[record] == records.to(record) + 1;
  }

  private int closingQuote(int from, int end) {
    byte[] text = records.text;
    if (text[from] != quote || text[from + 1] == Formulas.GUARD) {
      return IRREGULAR;
    }
    int close = Bytes.indexOf(text, from + 1, end, quote);
    return close + 1 == end || (close < end && text[close + 1] == separator) ? close : IRREGULAR;
  }
}
