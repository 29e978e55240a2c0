package dev.strum.engine.dispatch;

import dev.strum.proto.Advert;
import dev.strum.ring.NodeId;
import dev.strum.ring.Peer;
import java.util.Optional;

/** What a node's agent has said of itself, to one query. */
public record Offer(Advert advert) {
  /** As of its latest start. */
  public Peer node() {
    return Peer.from(advert.getNode());
  }

  NodeId id() {
    return new NodeId(advert.getNode().getId());
  }

  /** How long it would take for some work, once it had begun. */
  double nanosFor(Cost cost) {
    return cost.nanos() / advert.getSpeeds(cost.kind().index);
  }

  /** The share of its workers' time that tasks have taken in the last few seconds, from 0 to 1. */
  public double load() {
    return advert.getLoad();
  }

  /** How much more state would fit its memory. */
  public long roomBytes() {
    return advert.getRoomBytes();
  }

  public boolean isLeaving() {
    return advert.getLeaving();
  }

  public boolean canRun(int stage) {
    return refusal(stage).isEmpty();
  }

  /** Why it may not take a task of a stage, as a clause that begins with its name. */
  public Optional<String> refusal(int stage) {
    for (Advert.Lack lack : advert.getLacksList()) {
      if (!lack.hasStage() || lack.getStage() == stage) {
        return Optional.of(advert.getNode().getName() + " " + lack.getReason());
      }
    }
    return isLeaving() ? Optional.of(advert.getNode().getName() + " is leaving") : Optional.empty();
  }
}
