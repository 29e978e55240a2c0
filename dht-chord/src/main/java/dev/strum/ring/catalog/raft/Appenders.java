package dev.strum.ring.catalog.raft;

import static java.util.Objects.requireNonNull;

import dev.strum.ring.NodeId;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.RaftConfiguration;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.leader.LogAppender;
import org.jspecify.annotations.Nullable;

/** The threads by which a leading copy sends its log, one for each other node. Nothing blocks. */
final class Appenders {
  private final Map<NodeId, LogAppender> byNode = new ConcurrentHashMap<>();

  private volatile RaftServer.@Nullable Division division;

  void add(LogAppender appender) {
    division = appender.getServer();
    RatisInternals.keepSignals(appender);
    byNode.values().removeIf(old -> !old.isRunning());
    byNode.put(node(appender), appender);
  }

  boolean serve(NodeId node) {
    return to(node).isPresent();
  }

  /**
   * Takes a pulse for the answer to a heartbeat, which then need not be sent. A node that lacks
   * entries gets no credit, for it has appends to answer.
   */
  void credit(NodeId node) {
    to(node).ifPresent(Appenders::credit);
  }

  /** Whether there is one for just these nodes, and none takes its node for a recruit. */
  boolean match(Set<NodeId> others) {
    return running().count() == others.size()
        && running().allMatch(each -> others.contains(node(each)) && !isRecruiting(each));
  }

  /**
   * Has Ratis judge whether its recruit has caught up or died. Left alone, it does so only when the
   * recruit takes an entry, or after a whole election timeout with no write.
   */
  void reviewRecruits() {
    running()
        .filter(Appenders::isRecruiting)
        .forEach(each -> each.getLeaderState().onFollowerSuccessAppendEntries(each.getFollower()));
  }

  /**
   * Whether entries must wait before they go to a node. One that comes or goes gets none ahead of
   * all the followers that stay: if the leader died, a node that the rest will not elect must not
   * have the longest log. No entry can be committed without one of those, so this blocks no commit.
   */
  boolean mustWait(NodeId node, List<LogEntryProto> entries) {
    RaftServer.Division leader = requireNonNull(division);
    if (entries.isEmpty()) {
      return false;
    }
    RaftConfiguration members = leader.getRaftConf();
    // Ratis logs a change a moment before it adopts it.
    if (entries.stream()
        .filter(LogEntryProto::hasConfigurationEntry)
        .anyMatch(change -> change.getIndex() > members.getLogEntryIndex())) {
      return true;
    }
    long lastIndex = entries.get(entries.size() - 1).getIndex();
    List<NodeId> staying = stayingFollowers(members, leader.getId());
    return !staying.isEmpty()
        && !staying.contains(node)
        && lastIndex > leader.getRaftLog().getLastCommittedIndex()
        && staying.stream()
            .flatMap(follower -> to(follower).stream())
            .noneMatch(each -> each.getFollower().getMatchIndex() >= lastIndex);
  }

  private static List<NodeId> stayingFollowers(RaftConfiguration members, RaftPeerId leader) {
    Collection<RaftPeer> before = members.getPreviousPeers();
    return members.getCurrentPeers().stream()
        .filter(peer -> before.isEmpty() || before.contains(peer))
        .map(RaftPeer::getId)
        .filter(peer -> !peer.equals(leader))
        .map(RaftCalls::node)
        .toList();
  }

  private static void credit(LogAppender appender) {
    FollowerInfo follower = appender.getFollower();
    long committedIndex = appender.getRaftLog().getLastCommittedIndex();
    if (follower.getMatchIndex() >= committedIndex) {
      follower.updateLastRpcResponseTime();
      if (follower.getCommitIndex() < committedIndex && !appender.hasAppendEntries()) {
        appender.triggerHeartbeat();
      }
    }
  }

  private Optional<LogAppender> to(NodeId node) {
    return Optional.ofNullable(byNode.get(node)).filter(LogAppender::isRunning);
  }

  private Stream<LogAppender> running() {
    return byNode.values().stream().filter(LogAppender::isRunning);
  }

  private static boolean isRecruiting(LogAppender appender) {
    return appender.getLeaderState().isFollowerBootstrapping(appender.getFollower());
  }

  private static NodeId node(LogAppender appender) {
    return RaftCalls.node(appender.getFollowerId());
  }
}
