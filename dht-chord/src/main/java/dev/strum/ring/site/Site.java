package dev.strum.ring.site;

import dev.strum.ring.Calls;
import dev.strum.ring.FailureDetector;
import dev.strum.ring.Host;
import dev.strum.ring.Peer;
import dev.strum.ring.Ring;
import dev.strum.ring.Vicinity;
import dev.strum.ring.catalog.Catalog;
import dev.strum.ring.election.Elections;
import java.util.function.LongSupplier;

/**
 * A node's place on a ring: a real ring, a simulated one, or a ring of one with no sockets.
 *
 * @param nowMicros the ring's clock, or the machine's until that is set. Any thread may ask
 */
public record Site(
    Host host,
    Calls calls,
    Ring ring,
    Catalog catalog,
    Elections elections,
    LongSupplier nowMicros) {
  public Peer self() {
    return host.self();
  }

  public Vicinity vicinity() {
    return elections.vicinity();
  }

  public FailureDetector failures() {
    return elections.failureDetector();
  }
}
