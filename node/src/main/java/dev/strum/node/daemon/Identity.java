package dev.strum.node.daemon;

import dev.strum.proto.NodeState;
import dev.strum.proto.NodeState.Stage;
import dev.strum.proto.PeerInfo;
import dev.strum.ring.NodeId;
import dev.strum.ring.Peer;
import dev.strum.ring.catalog.Arcs;
import java.nio.file.Files;
import java.security.SecureRandom;
import java.util.random.RandomGenerator;

/** Decides, from a data folder and the options, who a starting node is. */
final class Identity {
  private static final RandomGenerator RANDOM = new SecureRandom();

  private Identity() {}

  /**
   * Refuses options that do not fit the folder. It also marks a folder that is meant to join,
   * before anything else can fail, so that a later start without seeds does not found a ring of its
   * own.
   */
  static void prepare(DataFolder folder, NodeOptions options) {
    NodeState state = folder.state();
    String name = state.getSelf().getName();
    boolean isRenamed = !options.name().orElse(name).equals(name);
    options.arcs().ifPresent(arcs -> checkArcs(folder, arcs, options));
    switch (state.getStage()) {
      case EMPTY, JOINING -> {
        if (options.seeds().isEmpty()) {
          if (state.getStage() == Stage.JOINING) {
            throw folder.refusal(
                "has yet to join its ring; give --join, or empty the folder to found a new ring");
          }
        } else if (!state.hasSelf() || isRenamed) {
          folder.update(next -> next.setStage(Stage.JOINING).setSelf(newcomer(options)));
        }
      }
      case MEMBER -> {
        if (isRenamed) {
          throw folder.refusal("belongs to the node '" + name + "', which cannot be renamed");
        }
        if (state.getHasCatalog() && !Files.exists(folder.catalog())) {
          throw folder.refusal(
              "has lost its catalog; run 'strum forget " + name + "', and use an empty folder");
        }
      }
      case RETIRED, UNRECOGNIZED ->
          throw folder.refusal("belongs to the retired node '" + name + "'; use an empty folder");
    }
  }

  /** Stores this start, and founds a ring if the folder is still empty. */
  static Peer begin(DataFolder folder, NodeOptions options, String address, boolean isSecured) {
    NodeState state =
        folder.update(
            next -> {
              if (next.getStage() == Stage.EMPTY) {
                next.setStage(Stage.MEMBER).setFounder(true).setRingId(RANDOM.nextLong());
                next.setSelf(newcomer(options)).setArcs(options.arcs().orElse(Arcs.USUAL_COUNT));
              }
              next.setSecured(isSecured);
              PeerInfo.Builder self = next.getSelfBuilder();
              self.setAddress(address).setIncarnation(self.getIncarnation() + 1);
            });
    return Peer.from(state.getSelf());
  }

  private static void checkArcs(DataFolder folder, int arcs, NodeOptions options) {
    NodeState state = folder.state();
    if (state.getStage() == Stage.MEMBER && arcs != state.getArcs()) {
      throw folder.refusal(
          "belongs to a ring of %d arcs, which --arcs cannot change".formatted(state.getArcs()));
    }
    if (state.getStage() != Stage.MEMBER && !options.seeds().isEmpty()) {
      throw folder.refusal("is to join a ring, and --arcs is only for the node that founds one");
    }
  }

  private static PeerInfo.Builder newcomer(NodeOptions options) {
    NodeId id = new NodeId(RANDOM.nextLong());
    String name = options.name().orElse("node-" + id.toString().substring(0, 8));
    return PeerInfo.newBuilder().setId(id.bits()).setName(name);
  }
}
