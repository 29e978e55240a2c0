package dev.strum.ring.catalog.raft;

import dev.strum.proto.Membership;
import dev.strum.ring.NodeId;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Reads a {@link Membership}. */
final class Quorum {
  private Quorum() {}

  static List<NodeId> voters(Membership membership) {
    return Stream.concat(
            membership.getCurrentList().stream(), membership.getPreviousList().stream())
        .distinct()
        .map(NodeId::new)
        .toList();
  }

  static boolean isMet(Membership membership, Set<NodeId> present) {
    return isMajority(membership.getCurrentList(), present)
        && (membership.getPreviousCount() == 0
            || isMajority(membership.getPreviousList(), present));
  }

  private static boolean isMajority(List<Long> voters, Set<NodeId> present) {
    return voters.stream().map(NodeId::new).filter(present::contains).count() > voters.size() / 2;
  }
}
