package dev.strum.ring.catalog.raft;

import dev.strum.proto.LeaderReport;
import dev.strum.ring.NodeId;
import java.util.List;
import java.util.Optional;

/**
 * How an arc stands.
 *
 * @param leader empty if the arc does not answer, and then nothing else is known
 */
public record ArcReport(int arc, Optional<NodeId> leader, List<Member> members, long revision) {
  /** A node that keeps the arc. It is caught up if it has just answered with nearly all the log. */
  public record Member(NodeId id, boolean caughtUp) {}

  /** Whether a majority would be left if any one node were lost now. */
  public boolean toleratesFailure() {
    return members.stream().filter(Member::caughtUp).count() - 1 > members.size() / 2;
  }

  static ArcReport of(int arc, LeaderReport report) {
    List<Member> members =
        report.getMembersList().stream()
            .map(member -> new Member(new NodeId(member.getId()), member.getCaughtUp()))
            .toList();
    return new ArcReport(
        arc, Optional.of(new NodeId(report.getLeader())), members, report.getRevision());
  }

  static ArcReport leaderless(int arc) {
    return new ArcReport(arc, Optional.empty(), List.of(), 0);
  }
}
