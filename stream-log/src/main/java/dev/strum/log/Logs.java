package dev.strum.log;

import com.google.protobuf.ByteString;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * The logs of a ring, as one node sees them. Any thread may call. Futures complete on any thread,
 * and what depends on them must not block. An idle log costs no timer and no message of its own.
 */
public interface Logs {
  /** The most bytes in a record, a request or an answer. */
  int MAX_BYTES = 8 << 20;

  /**
   * Names the stewards of a kind of log. One is made each time that this node becomes a log's
   * primary, though perhaps not before the log's first request.
   */
  void serve(String kind, Function<Primary, Steward> stewards);

  /** Makes an empty log, unless it exists. */
  CompletableFuture<Void> create(LogId log);

  /** Forgets a log, if it exists. Each copy is freed, at the latest when its node next starts. */
  CompletableFuture<Void> drop(LogId log);

  /** The logs of a kind that this node has heard of, which on a large ring are those near it. */
  CompletableFuture<List<LogId>> list(String kind);

  /**
   * Readies this node to stop: others become the primaries of its logs, and go on without its
   * copies. Completes once no log waits for it, and fails if that is not so within the patience.
   */
  CompletableFuture<Void> stepBack(Duration patience);

  /**
   * Gets an answer from a log's steward, wherever that is. The request is sent again whenever the
   * primary changes or seems not to have got it, so it <em>may be handled several times</em>, and
   * requests that are open together may overtake each other.
   *
   * <p>Fails with {@link NoSuchLogException} if the log does not exist, and otherwise only once the
   * patience has run out, with a cause fit to show to users. Cancelling the future ends the tries.
   */
  CompletableFuture<ByteString> ask(LogId log, ByteString request, Duration patience);
}
