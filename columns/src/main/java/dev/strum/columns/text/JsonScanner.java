package dev.strum.columns.text;

import dev.strum.columns.UserException;

/**
 * Finds JSON records: the values at the top of an input, or in arrays there. A record that breaks
 * off ends with its line where that can be told, so that it takes no other rows with it. An empty
 * record stands for the missing end of an array.
 */
final class JsonScanner extends RecordScanner {
  static final int MAX_DEPTH = 500;

  private boolean inArray;
  private boolean inRecord;
  private boolean inString;
  private boolean escaped;

  /** The brackets open in the record. One that starts with none is a bare value, or junk. */
  private int depth;

  JsonScanner(Utf8Input input, String name) {
    super(input, name);
  }

  @Override
  boolean scan() {
    if (!inRecord && !findStart()) {
      boolean cutShort = ended && inArray;
      inArray &= !ended;
      return cutShort && endRecord(cursor);
    }
    if (depth == 0 ? findBareEnd() : findClosingBracket()) {
      return true;
    }
    if (ended && line > startLine + 1) {
      throw fault(
          UserException.Category.BAD_FILE, startLine, "the JSON that starts here is never closed");
    }
    return ended && endAt(limit);
  }

  @Override
  String oversizeAdvice() {
    return "each row must be an object of its own, at the top or in an array there";
  }

  private boolean findStart() {
    for (; cursor < limit && !inRecord; cursor++) {
      start = cursor;
      startLine = line;
      byte next = buffer[cursor];
      if (next == '\n') {
        line++;
      } else if (next == (inArray ? ']' : '[')) {
        inArray = !inArray;
      } else if (!isFiller(next)) {
        inRecord = true;
        inString = next == '"';
        depth = next == '{' || next == '[' ? 1 : 0;
      }
    }
    if (!inRecord) {
      start = cursor;
      startLine = line;
    }
    return inRecord;
  }

  /** The bytes of a byte order mark are among these, as joined files have one each. */
  private static boolean isFiller(byte character) {
    return switch (Byte.toUnsignedInt(character)) {
      case ' ', '\t', '\r', ',', 0xEF, 0xBB, 0xBF -> true;
      default -> false;
    };
  }

  private boolean findBareEnd() {
    for (; cursor < limit; cursor++) {
      byte next = buffer[cursor];
      if (next == '\n' || (inArray && !inString && (next == ',' || next == ']'))) {
        return endAt(cursor);
      }
      inString ^= next == '"' && !escaped;
      escaped = next == '\\' && !escaped;
    }
    return false;
  }

  private boolean findClosingBracket() {
    while (findStop()) {
      int at = cursor++;
      byte found = buffer[at];
      if (found == '\n') {
        if (inString) {
          return endAt(at);
        }
        line++;
      } else if (inString) {
        escaped = found == '\\';
      } else if (found == '}' || found == ']') {
        if (--depth == 0) {
          return endAt(cursor);
        }
      } else if (found == '{' && buffer[at - 1] == '\n' && !continuesRecord(at)) {
        return endAt(at);
      } else if ((found == '{' || found == '[') && ++depth > MAX_DEPTH) {
        throw fault(
            UserException.Category.LIMIT_EXCEEDED,
            line,
            "JSON is nested deeper than the limit of " + MAX_DEPTH);
      }
    }
    return false;
  }

  /** Moves to the next bracket, backslash or line feed. Quotes on the way are only counted. */
  private boolean findStop() {
    if (escaped && cursor < limit) {
      escaped = false;
      cursor += buffer[cursor] == '\n' ? 0 : 1;
    }
    byte[] text = buffer;
    int end = limit;
    int at = cursor;
    long quotes = 0;
    long word = Bytes.word(text, at);
    for (; markStops(word) == 0 && end - at >= Long.BYTES; word = Bytes.word(text, at)) {
      quotes ^= Bytes.markEqual(word, '"');
      at += Long.BYTES;
    }
    int rest = Math.min(end - at, Bytes.firstMarked(markStops(word)));
    quotes ^= Bytes.firstBytes(Bytes.markEqual(word, '"'), rest);
    inString ^= Long.bitCount(quotes) % 2 == 1;
    cursor = at + rest;
    return cursor < end;
  }

  private static long markStops(long word) {
    // One bit turns [ \ ] into { | }, which are neighbours.
    return Bytes.markBetween(word | Bytes.repeat(0x20), '{', '}') | Bytes.markEqual(word, '\n');
  }

  /** Whether an object at the start of a line belongs to the open record, or starts the next. */
  private boolean continuesRecord(int at) {
    int before = at - 1;
    while (Character.isWhitespace(buffer[before])) {
      before--;
    }
    return switch (buffer[before]) {
      case '[' -> true;
      case ',' -> depth > 1;
      case ':' -> line > startLine + 1;
      default -> false;
    };
  }

  private boolean endAt(int end) {
    cursor = end;
    inRecord = false;
    escaped = false;
    return endRecord(end);
  }
}
