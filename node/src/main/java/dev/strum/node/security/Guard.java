package dev.strum.node.security;

import dev.strum.engine.rights.Rights;
import io.netty.channel.Channel;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Says what the clients of a node's doors may do. Any thread may ask. */
public interface Guard {
  /** On a ring that is not secured, whoever can connect may do anything. */
  Guard NONE = (token, connection) -> CompletableFuture.completedFuture(Rights.ALL);

  /**
   * Fails with a {@code UserException} unless the token is good. It is complete on return for a
   * token that this node knows.
   *
   * @param connection is closed when the token expires or is revoked
   */
  CompletableFuture<Rights> admit(Optional<String> token, Channel connection);
}
