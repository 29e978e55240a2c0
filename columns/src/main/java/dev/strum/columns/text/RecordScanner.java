package dev.strum.columns.text;

import dev.strum.columns.Batch;
import dev.strum.columns.UserException;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Finds where the records of an input start and end, without parsing them. This is the only work on
 * an input that cannot be shared among threads. A scan that runs out of bytes goes on from where it
 * stopped, so the records are the same however the bytes arrive.
 */
abstract class RecordScanner {
  /**
   * More than a row of a stream may have, and within one region of a node's heap. A record is there
   * three times while it is parsed, and several clients may each be reading one.
   */
  static final int MAX_RECORD_BYTES = 6 << 20;

  /** Under half the smallest region of the G1 collector, past which arrays cost more. */
  private static final int CHUNK_BYTES = 400 << 10;

  private static final int FIRST_BUFFER_BYTES = 64 << 10;
  private static final int FULL_BUFFER_BYTES = 1 << 20;

  /** What messages call the input. */
  final String name;

  private final Utf8Input input;

  /** The bytes that have arrived, up to {@link #limit}, padded for {@link Bytes}. */
  byte[] buffer;

  int limit;
  boolean ended;

  /** Where the record being scanned starts, and on which line. */
  int start;

  long startLine = 1;

  /** How far the scan has come, and on which line that is. */
  int cursor;

  long line = 1;

  /** The record that was found last. */
  int recordFrom;

  int recordTo;
  long recordLine;

  private boolean filledBuffer;

  RecordScanner(Utf8Input input, String name) {
    this.input = input;
    this.name = name;
    long enoughBytes = input.mostInputBytes + Utf8Input.MIN_READ_BYTES + Bytes.PADDING;
    buffer = new byte[enoughBytes <= FULL_BUFFER_BYTES ? (int) enoughBytes : FIRST_BUFFER_BYTES];
  }

  /** Finds the next record among the bytes that have arrived, and says whether there is one. */
  abstract boolean scan();

  /** What might make a record too long, as a question to the user. */
  abstract String oversizeAdvice();

  /** The whole records that have arrived, up to a chunk's worth. Waits only if there is none. */
  final @Nullable Records nextRecords() throws IOException {
    while (!scan()) {
      if (ended) {
        return null;
      }
      dropScanned();
      fill();
    }
    int base = recordFrom;
    int capacity = Math.min(Batch.TARGET_ROWS, limit - base + 1);
    int[] bounds = new int[2 * capacity];
    long[] lines = new long[capacity];
    int count = 0;
    do {
      bounds[2 * count] = recordFrom - base;
      bounds[2 * count + 1] = recordTo - base;
      lines[count++] = recordLine;
    } while (count < capacity && recordTo - base < CHUNK_BYTES && scan());
    byte[] text = Arrays.copyOfRange(buffer, base, recordTo + Bytes.PADDING);
    return new Records(name, text, bounds, lines, count);
  }

  /** Waits for more bytes, or for the end. Those in the buffer keep their positions. */
  final void fill() throws IOException {
    if (limit > MAX_RECORD_BYTES) {
      throw fault(
          UserException.Category.LIMIT_EXCEEDED,
          startLine,
          "a record is longer than the limit of %d MiB; %s"
              .formatted(MAX_RECORD_BYTES >> 20, oversizeAdvice()));
    }
    if (room() < Utf8Input.MIN_READ_BYTES || (filledBuffer && buffer.length < FULL_BUFFER_BYTES)) {
      int most = MAX_RECORD_BYTES + Utf8Input.MIN_READ_BYTES + Bytes.PADDING;
      buffer = Arrays.copyOf(buffer, Math.min(2 * buffer.length, most));
    }
    try {
      int count = input.read(buffer, limit, room());
      filledBuffer = count == room();
      ended = count < 0;
      limit += Math.max(count, 0);
    } catch (CharacterCodingException e) {
      throw fault(
          UserException.Category.BAD_FILE,
          line,
          "text here or soon after is not in the encoding that was named; check 'encoding'");
    }
  }

  /** Ends the record being scanned, and starts the next at the cursor. */
  final boolean endRecord(int end) {
    recordFrom = start;
    recordTo = end;
    recordLine = startLine;
    start = cursor;
    startLine = line;
    return true;
  }

  final UserException fault(UserException.Category category, long atLine, String reason) {
    return new UserException(category, Messages.at(name, atLine, reason));
  }

  private int room() {
    return buffer.length - Bytes.PADDING - limit;
  }

  private void dropScanned() {
    if (start > 0) {
      System.arraycopy(buffer, start, buffer, 0, limit - start);
      limit -= start;
      cursor -= start;
      start = 0;
    }
  }
}
