package dev.strum.ring.catalog.raft;

import dev.strum.ring.Peer;
import java.util.Optional;

/**
 * What a recovery did about one arc.
 *
 * @param node where it was rebuilt or emptied
 */
public record ArcRecovery(int arc, Result result, Optional<Peer> node) {
  public enum Result {
    /** It has a majority, and was left alone. */
    INTACT,
    /** It goes on from the best surviving copy. */
    REBUILT,
    /** No node that is up has a copy. It stays unavailable. */
    LOST,
    /** No node that is up had a copy, and it goes on with no entries, as was asked. */
    EMPTIED
  }
}
