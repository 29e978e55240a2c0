package dev.strum.ring.simulation;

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
    return new Site(
        host,
        host.calls(),
        new SimulatedRing(host),
        view,
        new Elections(host, view, Algorithm.BULLY),
        host.simulation()::nowMicros);
  }
}
