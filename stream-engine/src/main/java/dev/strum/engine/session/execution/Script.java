package dev.strum.engine.session.execution;

import com.google.protobuf.ByteString;
import java.util.Optional;

/**
 * SQL text, and how to run it.
 *
 * @param origin what to call the script in messages, such as its file's name
 * @param snapshot whether a SELECT on streams gives the batch answer over their committed rows, and
 *     ends
 * @param cursor the last one that this same script gave to a {@code ResumableSink}, on any node.
 *     The script then carries on from there: of the statements before, only declarations and
 *     settings take effect
 */
public record Script(String text, String origin, boolean snapshot, Optional<ByteString> cursor) {
  public Script(String text, String origin) {
    this(text, origin, false, Optional.empty());
  }
}
