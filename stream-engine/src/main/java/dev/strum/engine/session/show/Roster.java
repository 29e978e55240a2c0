package dev.strum.engine.session.show;

import dev.strum.ring.Peer;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Finds out about a ring's nodes, those that are down too. */
public interface Roster {
  /** A node, and the name of its successor if it is up. */
  record Member(Peer node, Optional<String> successor) {}

  CompletableFuture<List<Member>> take();

  /** That of a ring of one. */
  static Roster alone(Peer node) {
    return () ->
        CompletableFuture.completedFuture(List.of(new Member(node, Optional.of(node.name()))));
  }
}
