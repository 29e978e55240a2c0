package dev.strum.log;

import com.google.protobuf.ByteString;
import java.util.concurrent.CompletableFuture;

/**
 * Serves one log for one term of its primary, on the host's thread. It starts knowing nothing, and
 * learns what it needs from the log's records.
 */
public interface Steward {
  /**
   * Handles a request. A failure makes the asker try again, so a refusal belongs in the answer. One
   * that waits for news should give up within {@code Logs.ask}'s time for one try, five seconds.
   */
  CompletableFuture<ByteString> answer(ByteString request);

  /** The term is over. No more requests come, and those that are open go to the next primary. */
  default void close() {}
}
