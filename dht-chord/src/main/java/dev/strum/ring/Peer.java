package dev.strum.ring;

import dev.strum.proto.PeerInfo;

/**
 * A node as of one of its starts. Only the id lasts from one start to the next.
 *
 * @param address HOST:PORT
 * @param incarnation rises with each start, so that news of a node's latest address wins
 */
public record Peer(NodeId id, String name, String address, long incarnation) {
  public static Peer from(PeerInfo info) {
    return new Peer(
        new NodeId(info.getId()), info.getName(), info.getAddress(), info.getIncarnation());
  }

  public PeerInfo toInfo() {
    return PeerInfo.newBuilder()
        .setId(id.bits())
        .setName(name)
        .setAddress(address)
        .setIncarnation(incarnation)
        .build();
  }
}
