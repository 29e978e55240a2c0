package dev.strum.log.replication;

import dev.strum.log.placement.Placements;
import dev.strum.log.placement.Roll;
import dev.strum.ring.NodeId;
import dev.strum.ring.site.Site;
import java.util.LinkedHashMap;
import java.util.Map;

/** A courier for each node that this one has shipped to. */
final class Couriers {
  private final Site site;
  private final Roll roll;
  private final Placements placements;
  private final Map<NodeId, Courier> couriers = new LinkedHashMap<>();

  Couriers(Site site, Roll roll, Placements placements) {
    this.site = site;
    this.roll = roll;
    this.placements = placements;
  }

  Courier to(NodeId node) {
    return couriers.computeIfAbsent(node, absent -> new Courier(site, roll, placements, node));
  }

  void onRollChanged() {
    couriers.values().forEach(Courier::abandonHopelessCalls);
  }
}
