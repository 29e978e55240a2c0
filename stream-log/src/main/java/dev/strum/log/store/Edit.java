package dev.strum.log.store;

import com.google.protobuf.ByteString;
import dev.strum.log.LogId;
import java.util.List;

/** A change to one log in a store. */
public sealed interface Edit {
  LogId log();

  /** Adds records at consecutive offsets. */
  record Append(LogId log, long firstOffset, List<ByteString> records) implements Edit {}

  /** Removes the records from one offset up to another. */
  record Erase(LogId log, long from, long to) implements Edit {}

  /** Replaces the few bytes that are kept beside the records. */
  record Label(LogId log, ByteString label) implements Edit {}

  /** Removes the label and all records. */
  record Drop(LogId log) implements Edit {}
}
