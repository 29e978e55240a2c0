package dev.strum.ring.catalog.raft;

import dev.strum.ring.NodeId;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.leader.LogAppender;

/** The threads by which a leading copy sends its log, one for each other node. Nothing blocks. */
final class Appenders {
  private final Map<NodeId, LogAppender> byNode = new ConcurrentHashMap<>();

  void add(LogAppender appender) {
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
