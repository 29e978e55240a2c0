package dev.strum.engine.connector.message;

import dev.strum.columns.Batch;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A way to hold some columns in the key or the value of a message. One thread uses it at a time.
 */
public interface MessageFormat {
  /**
   * The rows of some payloads, in order.
   *
   * @param messages for each row, the index of its payload
   */
  record Decoded(Batch rows, int[] messages) {}

  /** Hears of what cannot become a row. */
  interface Faults {
    /** Takes the index of the payload, and the part of it that is at fault, or else nothing. */
    void add(int message, String part, String reason);
  }

  /** A payload that is missing gives no row. */
  Decoded decode(List<byte @Nullable []> payloads, Faults faults);

  /** One payload for each row. */
  List<byte @Nullable []> encode(Batch rows);

  /** Refuses columns that it can read, but not write. */
  default void checkWritable() {}
}
