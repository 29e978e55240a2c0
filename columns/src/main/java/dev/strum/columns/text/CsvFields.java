package dev.strum.columns.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The fields of one CSV record after another, as places in its text. */
final class CsvFields {
  /** As a separator, this stands for any run of spaces and tabs. */
  static final byte SPACES = ' ';

  static final int MAX_FIELDS = 100_000;

  final byte separator;
  private final byte quote;
  private byte[] text = new byte[0];
  private int count;

  /** Each field's start and end, inside its quotes if it has them. */
  private int[] bounds = new int[32];

  private boolean[] quoted = new boolean[16];
  private @Nullable String fault;

  CsvFields(byte separator, byte quote) {
    this.separator = separator;
    this.quote = quote;
  }

  /** Takes on a record, in text that is padded for {@link Bytes}. */
  CsvFields split(byte[] record, int from, int to) {
    text = record;
    count = 0;
    fault = null;
    int end = separator == SPACES ? Bytes.trimEnd(record, from, to) : to;
    int at = from;
    do {
      int first = skipPadding(at, end);
      if (first < end && record[first] == quote) {
        at = addQuoted(first + 1, end) + 1;
      } else {
        int start = separator == SPACES ? first : at;
        int stop = nextSeparator(first, end);
        add(start, stop, false);
        at = stop + 1;
      }
    } while (at <= end && count < MAX_FIELDS);
    if (at <= end) {
      fault = "the row has more than the limit of " + MAX_FIELDS + " fields";
    }
    return this;
  }

  int count() {
    return count;
  }

  int from(int field) {
    return bounds[2 * field];
  }

  int to(int field) {
    return bounds[2 * field + 1];
  }

  boolean isQuoted(int field) {
    return quoted[field];
  }

  /** What is wrong with the record's quotes, if anything. */
  @Nullable String fault() {
    return fault;
  }

  boolean isBlank(int field) {
    return Bytes.skipBlanks(text, from(field), to(field)) == to(field);
  }

  /** The number of fields, less the blank ones at the end. */
  int filledCount() {
    int filled = count;
    while (filled > 0 && isBlank(filled - 1)) {
      filled--;
    }
    return filled;
  }

  /** Whether this is no row at all. A row of NULLs is told from it by quotes on one field. */
  boolean isEmptyRow() {
    if (filledCount() > 0 || fault != null) {
      return false;
    }
    long quotedCount = IntStream.range(0, count).filter(this::isQuoted).count();
    return count == 1 ? quotedCount == 0 : quotedCount != 1 && holdsNoQuotedBlanks();
  }

  /** Whether a field with no quotes has spaces around it. */
  boolean isPadded(int field) {
    int from = from(field);
    int to = to(field);
    return !quoted[field] && from < to && (text[from] == ' ' || text[to - 1] == ' ');
  }

  boolean hasDoubledQuotes(int field) {
    return quoted[field] && Bytes.indexOf(text, from(field), to(field), quote) < to(field);
  }

  /** A copy of what a field means, without the escapes that writing it took. */
  byte[] value(int field) {
    // This encoding maps bytes to characters one to one, whatever they are.
    String raw = new String(text, from(field), to(field) - from(field), ISO_8859_1);
    String mark = Character.toString(quote);
    byte[] value = (quoted[field] ? raw.replace(mark + mark, mark) : raw).getBytes(ISO_8859_1);
    return Arrays.copyOfRange(value, Formulas.skipGuard(value, 0, value.length), value.length);
  }

  List<String> strings() {
    return IntStream.range(0, count).mapToObj(field -> new String(value(field), UTF_8)).toList();
  }

  private boolean holdsNoQuotedBlanks() {
    return IntStream.range(0, count).noneMatch(field -> quoted[field] && from(field) < to(field));
  }

  /** Adds a field that starts after a quote, and returns where its separator is. */
  private int addQuoted(int from, int end) {
    int close = Bytes.indexOf(text, from, end, quote);
    while (close + 1 < end && text[close + 1] == quote) {
      close = Bytes.indexOf(text, close + 2, end, quote);
    }
    add(from, close, true);
    if (close == end) {
      fault = "the quote that opens field " + count + " is never closed";
      return end;
    }
    int stop = nextSeparator(close + 1, end);
    if (fault == null && Bytes.skipBlanks(text, close + 1, stop) < stop) {
      fault = "field " + count + " goes on after its closing quote; a quote inside must be doubled";
    }
    return stop;
  }

  private int skipPadding(int from, int end) {
    int at = from;
    while (at < end && (text[at] == ' ' || (text[at] == '\t' && separator != '\t'))) {
      at++;
    }
    return at;
  }

  private int nextSeparator(int from, int end) {
    if (separator != SPACES) {
      return Bytes.indexOf(text, from, end, separator);
    }
    int at = from;
    while (at < end && !Bytes.isBlank(text[at])) {
      at++;
    }
    return at;
  }

  private void add(int from, int to, boolean isQuoted) {
    if (count == quoted.length) {
      quoted = Arrays.copyOf(quoted, 2 * count);
      bounds = Arrays.copyOf(bounds, 4 * count);
    }
    bounds[2 * count] = from;
    bounds[2 * count + 1] = to;
    quoted[count++] = isQuoted;
  }
}
