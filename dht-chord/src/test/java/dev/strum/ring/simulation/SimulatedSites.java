package dev.strum.ring.simulation;

import dev.strum.ring.Ring;
import dev.strum.ring.Vicinity;
import dev.strum.ring.catalog.Catalog;
import dev.strum.ring.catalog.SimulatedCatalog;
import dev.strum.ring.election.Algorithm;
import dev.strum.ring.election.Elections;
import dev.strum.ring.site.Site;

/** The sites of one simulation: real elections, over modelled Chord and a modelled catalog. */
public final class SimulatedSites {
  private final SimulatedCatalog catalog = new SimulatedCatalog();

  public SimulatedCatalog catalog() {
    return catalog;
  }

  /** The site for one start of one machine. */
  public Site on(SimulatedHost host) {
    Catalog view = catalog.on(host);
    Ring ring = new SimulatedRing(host);
    return new Site(
        host,
        host.calls(),
        ring,
        view,
        new Elections(host, view, Vicinity.on(host, ring), Algorithm.BULLY),
        host.simulation()::nowMicros);
  }
}
