package dev.strum.log.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.strum.log.LogId;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * The database's keys. Labels come first, and then the records of each log together and in order.
 *
 * <pre>
 * 0, name                                    a label
 * 1, name's length (2 bytes), name, offset   a record
 * </pre>
 */
final class Keys {
  private static final byte LABEL = 0;
  private static final byte RECORD = 1;

  private Keys() {}

  static byte[] label(LogId log) {
    byte[] name = log.toString().getBytes(UTF_8);
    return ByteBuffer.allocate(1 + name.length).put(LABEL).put(name).array();
  }

  static boolean isLabel(byte[] key) {
    return key[0] == LABEL;
  }

  static LogId logOfLabel(byte[] key) {
    return LogId.parse(new String(key, 1, key.length - 1, UTF_8));
  }

  static byte[] record(LogId log, long offset) {
    byte[] name = log.toString().getBytes(UTF_8);
    return ByteBuffer.allocate(1 + Short.BYTES + name.length + Long.BYTES)
        .put(RECORD)
        .putShort((short) name.length)
        .put(name)
        .putLong(offset)
        .array();
  }

  /** The offset in a key, or -1 if it is not that of one of the log's records. */
  static long offsetIn(byte[] key, LogId log) {
    if (isLabel(key)) {
      return -1;
    }
    long offset = ByteBuffer.wrap(key).getLong(key.length - Long.BYTES);
    return Arrays.equals(key, record(log, offset)) ? offset : -1;
  }
}
