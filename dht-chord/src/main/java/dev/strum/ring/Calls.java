package dev.strum.ring;

import com.google.protobuf.ByteString;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/**
 * Requests and answers between nodes, for code that has threads of its own, such as Raft. Any
 * thread may use it. Handlers and futures run on network threads, and must not block.
 */
public interface Calls {
  /** The most bytes in a request or an answer. */
  int MAX_BYTES = 16 << 20;

  /** Answers one method's requests. */
  interface Handler {
    CompletableFuture<ByteString> answer(Peer caller, ByteString request);
  }

  /**
   * Calls any node, this one too. The request is handled at most once, and only by a node of this
   * ring with that id. The future fails if the node cannot be reached, its handler fails, or the
   * time runs out; whether the request was handled is then unknown.
   */
  CompletableFuture<ByteString> call(
      Peer recipient, String method, ByteString request, Duration timeout);

  /** Names the one handler of a method. Until then, calls to it fail. */
  void serve(String method, Handler handler);
}
