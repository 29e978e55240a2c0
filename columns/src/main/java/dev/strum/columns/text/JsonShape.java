package dev.strum.columns.text;

import com.google.common.base.Utf8;
import it.unimi.dsi.fastutil.ints.IntArrayList;

/**
 * A valid JSON record with its simple values cut out. A device writes record after record that
 * differs in those values alone, and comparing the text between them is several times faster than
 * parsing it. Whatever does not match is left to the parser, which alone decides what is bad.
 */
final class JsonShape {
  private static final int NO_MATCH = -1;
  private static final int MAX_NUMBER_BYTES = 100;

  private final byte[] text;

  /** For each value, the start and length of the model's text before it, and its column. */
  private final IntArrayList slots = new IntArrayList();

  /** The model's text after its last value. */
  private int tailFrom;

  private int tailLength;
  private boolean usable;

  /** Starts with no shape, for records in this text. */
  JsonShape(byte[] text) {
    this.text = text;
  }

  /** Starts to take the shape of the record that starts here. */
  void begin(int from) {
    slots.clear();
    tailFrom = from;
    usable = false;
  }

  /** Cuts out the model's next simple value, which fills a column or {@link ColumnNames#NONE}. */
  void addValue(int from, int to, int column) {
    slots.add(tailFrom);
    slots.add(from - tailFrom);
    slots.add(column);
    tailFrom = to;
  }

  void end(int to) {
    tailLength = to - tailFrom;
    usable = true;
  }

  /** Sets the cells of a record, if it has this shape. If not, some may be set all the same. */
  boolean match(int from, int to, Cells cells, int row) {
    if (!usable) {
      return false;
    }
    int[] slot = slots.elements();
    int at = from;
    for (int i = 0; i < slots.size(); i += 3) {
      int start = at + slot[i + 1];
      if (start >= to || !Bytes.repeats(text, slot[i], at, slot[i + 1])) {
        return false;
      }
      boolean isString = text[start] == '"';
      at = isString ? skipString(start + 1, to) : skipBare(start, to);
      if (at == NO_MATCH) {
        return false;
      }
      if (slot[i + 2] != ColumnNames.NONE && text[start] != 'n') {
        int quotes = isString ? 1 : 0;
        cells.set(slot[i + 2], row, start + quotes, at - quotes);
      }
    }
    return to - at == tailLength && Bytes.repeats(text, tailFrom, at, tailLength);
  }

  /** Passes the rest of a string that has no escapes. */
  private int skipString(int from, int to) {
    long nonAscii = 0;
    for (int at = from; at < to; at += Long.BYTES) {
      long word = Bytes.word(text, at);
      long stops =
          Bytes.markEqual(word, '"') | Bytes.markEqual(word, '\\') | Bytes.markBelow(word, ' ');
      nonAscii |= Bytes.markNonAscii(word);
      if (stops != 0) {
        int end = at + Bytes.firstMarked(stops);
        boolean closed = end < to && text[end] == '"';
        return closed && (nonAscii == 0 || Utf8.isWellFormed(text, from, end - from))
            ? end + 1
            : NO_MATCH;
      }
    }
    return NO_MATCH;
  }

  private int skipBare(int from, int to) {
    if (text[from] <= '9') {
      return skipNumber(from, Math.min(to, from + MAX_NUMBER_BYTES));
    }
    return switch (text[from]) {
      case 'n' -> skipWord("null", from, to);
      case 't' -> skipWord("true", from, to);
      case 'f' -> skipWord("false", from, to);
      default -> NO_MATCH;
    };
  }

  private int skipWord(String word, int from, int to) {
    for (int i = 0; i < word.length(); i++) {
      if (from + i == to || text[from + i] != word.charAt(i)) {
        return NO_MATCH;
      }
    }
    return from + word.length();
  }

  private int skipNumber(int from, int to) {
    int start = text[from] == '-' ? from + 1 : from;
    int at = skipSomeDigits(start, to);
    if (at > start + 1 && text[start] == '0') {
      return NO_MATCH;
    }
    if (at != NO_MATCH && text[at] == '.') {
      at = skipSomeDigits(at + 1, to);
    }
    if (at != NO_MATCH && (text[at] == 'e' || text[at] == 'E')) {
      at = skipSomeDigits(text[at + 1] == '-' || text[at + 1] == '+' ? at + 2 : at + 1, to);
    }
    return at;
  }

  private int skipSomeDigits(int from, int to) {
    long digits = Bytes.word(text, from) ^ Bytes.repeat('0');
    int count = Bytes.firstMarked(Bytes.markAbove(digits, Bytes.repeat(9)));
    int end = count < Long.BYTES ? from + count : Bytes.skipDigits(text, from + count, to);
    return end > from && end < to ? end : NO_MATCH;
  }
}
