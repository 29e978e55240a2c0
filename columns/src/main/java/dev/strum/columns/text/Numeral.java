package dev.strum.columns.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import ch.randelshofer.fastdoubleparser.JavaDoubleParser;
import ch.randelshofer.fastdoubleparser.JavaFloatParser;
import java.math.BigDecimal;
import java.util.stream.LongStream;

/** A decimal number in text. One instance scans one number after another. */
final class Numeral {
  private static final int MAX_BYTES = 1000;
  private static final int MAX_EXPONENT_DIGITS = 4;
  private static final int MAX_SCALE = 18;
  private static final long[] POWERS_OF_TEN =
      LongStream.iterate(1, power -> power * 10).limit(MAX_SCALE + 1).toArray();
  private static final double[] DOUBLE_POWERS_OF_TEN =
      LongStream.of(POWERS_OF_TEN).asDoubleStream().toArray();

  private final NumberStyle style;
  private final boolean hasSurePoint;
  private boolean negative;
  private boolean hasComma;

  /** Whether the number is {@link #digits} over ten to the {@link #scale}, less its sign. */
  private boolean plain;

  private long digits;
  private int scale;

  Numeral(NumberStyle style) {
    this.style = style;
    hasSurePoint = style.isDecimalMark((byte) '.') && !style.isDoubtful((byte) '.');
  }

  static long powerOfTen(int exponent) {
    return POWERS_OF_TEN[exponent];
  }

  /** Whether this text, which is not empty, is a number. If so, the other methods describe it. */
  boolean scan(byte[] text, int from, int to) {
    negative = text[from] == '-';
    int start = negative || text[from] == '+' ? from + 1 : from;
    return scanShort(text, start, to) || scanAny(text, from, start, to);
  }

  /** Scans digits with perhaps a point that fit in a word, as most readings do, all at once. */
  private boolean scanShort(byte[] text, int start, int to) {
    int length = to - start;
    if (length < 1 || length > Long.BYTES || start > text.length - Long.BYTES) {
      return false;
    }
    // Each digit becomes its value, and the shift puts zeros before them.
    long word = (Bytes.word(text, start) ^ Bytes.repeat('0')) << (Long.SIZE - Byte.SIZE * length);
    long others = Bytes.markAbove(word, Bytes.repeat(9));
    scale = 0;
    if (others != 0) {
      int point = Bytes.firstMarked(others);
      boolean isPoint = (byte) (word >>> (Byte.SIZE * point)) == ('.' ^ '0');
      if (!isPoint || !hasSurePoint || Long.bitCount(others) > 1 || length == 1) {
        return false;
      }
      long before = Bytes.firstBytes(-1, point);
      word = ((word & before) << Byte.SIZE) | (word & (~before << Byte.SIZE));
      scale = Long.BYTES - 1 - point;
    }
    // Neighbours join into numbers of two digits, then four, then eight.
    word = (word * 10 + (word >>> 8)) & 0x00FF00FF00FF00FFL;
    word = (word * 100 + (word >>> 16)) & 0x0000FFFF0000FFFFL;
    digits = (word * 10_000 + (word >>> 32)) & 0xFFFFFFFFL;
    plain = true;
    hasComma = false;
    return true;
  }

  private boolean scanAny(byte[] text, int from, int start, int to) {
    long value = 0;
    int mark = -1;
    int at = start;
    for (; at < to; at++) {
      byte next = text[at];
      if (Bytes.isDigit(next)) {
        value = value * 10 + (next - '0');
      } else if (mark < 0 && style.isDecimalMark(next)) {
        mark = at;
      } else {
        break;
      }
    }
    int count = at - start - (mark < 0 ? 0 : 1);
    digits = value;
    scale = mark < 0 ? 0 : at - mark - 1;
    hasComma = mark >= 0 && text[mark] == ',';
    // Nineteen digits may run into the sign bit, but not past it.
    plain = at == to && count <= MAX_SCALE + 1 && value >= 0 && scale <= MAX_SCALE;
    if (count == 0 || (hasComma && scale == 0)) {
      return false;
    }
    if (scale == 3 && at == to && style.isDoubtful(text[mark])) {
      return mark == start || mark - start > 3 || text[start] == '0';
    }
    return plain || (to - from <= MAX_BYTES && (at == to || isExponent(text, at, to)));
  }

  /** Whether the number is exactly {@link #unscaled} over ten to the {@link #scale}. */
  boolean isPlain() {
    return plain;
  }

  long unscaled() {
    return negative ? -digits : digits;
  }

  int scale() {
    return scale;
  }

  /** The nearest double to the text that was just scanned. */
  double toDouble(byte[] text, int from, int to) {
    if (plain && digits < 1L << 53) {
      // Both are exact as doubles, so the division rounds once.
      double magnitude = (double) digits / DOUBLE_POWERS_OF_TEN[scale];
      return negative ? -magnitude : magnitude;
    }
    return hasComma
        ? JavaDoubleParser.parseDouble(withPoint(text, from, to))
        : JavaDoubleParser.parseDouble(text, from, to - from);
  }

  /** The nearest float to the text that was just scanned, which a double between might miss. */
  float toFloat(byte[] text, int from, int to) {
    return hasComma
        ? JavaFloatParser.parseFloat(withPoint(text, from, to))
        : JavaFloatParser.parseFloat(text, from, to - from);
  }

  BigDecimal toBigDecimal(byte[] text, int from, int to) {
    return plain
        ? BigDecimal.valueOf(unscaled(), scale)
        : new BigDecimal(withPoint(text, from, to));
  }

  private static boolean isExponent(byte[] text, int from, int to) {
    int start =
        from + 1 < to && (text[from + 1] == '-' || text[from + 1] == '+') ? from + 2 : from + 1;
    return (text[from] == 'e' || text[from] == 'E')
        && start < to
        && to - start <= MAX_EXPONENT_DIGITS
        && Bytes.skipDigits(text, start, to) == to;
  }

  private static String withPoint(byte[] text, int from, int to) {
    return new String(text, from, to - from, ISO_8859_1).replace(',', '.');
  }
}
