package dev.strum.ring.catalog.raft;

import com.google.common.base.Throwables;
import com.google.protobuf.ByteString;
import dev.strum.proto.ArcAnswer;
import dev.strum.proto.ArcRequest;
import dev.strum.proto.CatalogCall;
import dev.strum.proto.CopyStatus;
import dev.strum.proto.Membership;
import dev.strum.proto.Messages;
import dev.strum.proto.Reign;
import dev.strum.ring.NodeId;
import dev.strum.ring.catalog.arc.Arc;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RoleInfoProto;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.LeaderElectionManagementRequest;
import org.apache.ratis.protocol.RaftClientAsynchronousProtocol;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.protocol.SetConfigurationRequest;
import org.apache.ratis.protocol.SnapshotManagementRequest;
import org.apache.ratis.protocol.TransferLeadershipRequest;
import org.apache.ratis.rpc.CallId;
import org.apache.ratis.server.RaftConfiguration;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.server.storage.RaftStorage;

/** A running copy of an arc: one Ratis server with one group, in the catalog's own words. */
final class Replica implements AutoCloseable {
  private static final Duration SNAPSHOT_LIMIT = Duration.ofSeconds(30);
  private static final Duration PASS_LEAD_LIMIT = Duration.ofMillis(1500);
  private static final Duration RECRUIT_REVIEW_PERIOD = Duration.ofMillis(50);

  private final int arc;
  private final long generation;
  private final ArcMachine machine;
  private final RaftGroupId group;
  private final RaftServer server;
  private final RaftServer.Division division;
  private final ClientId client = ClientId.randomId();
  private final Appenders appenders = new Appenders();
  private final Candidacy candidacy;
  private final NodeId self;

  /**
   * While a copy is empty, it heeds only the leader that enlisted it and later ones. An earlier one
   * may still count this node as a member, from before it dropped a copy and forgot its votes.
   */
  private volatile long enlistedTerm = Long.MAX_VALUE;

  private boolean standing = true;

  /** The executor runs work that may block briefly. */
  Replica(int arc, long generation, Path folder, Link link, Executor executor) throws IOException {
    this.arc = arc;
    this.generation = generation;
    self = link.self().id();
    EmptiedFiles.mend(folder, self);
    candidacy = new Candidacy(this, self.bits(), executor);
    machine = new ArcMachine(CatalogFolder.seed(folder), () -> link.announceLead(arc));
    // Ratis reserves the UUID of all zeros, and tells groups apart by their last digits.
    group = RaftGroupId.valueOf(new UUID(generation, arc + 1L));
    RaftPeer peer = RaftCalls.peer(self);
    // Any members that the log names take the place of these.
    List<RaftPeer> first = Files.exists(CatalogFolder.seed(folder)) ? List.of(peer) : List.of();
    server =
        RaftServer.newBuilder()
            .setServerId(peer.getId())
            .setGroup(RaftGroup.valueOf(group, first))
            .setOption(RaftStorage.StartupOption.RECOVER)
            .setStateMachine(machine)
            .setProperties(RaftSettings.forCopy(folder))
            .setParameters(new RaftCalls(link, arc, generation, appenders).asParameters())
            .build();
    try {
      server.start();
      division = server.getDivision(group);
      RatisInternals.quieten(server, division);
    } catch (IOException | RuntimeException e) {
      server.close();
      throw new IOException(
          "cannot open " + folder + ": " + Throwables.getRootCause(e).getMessage(), e);
    }
  }

  int arc() {
    return arc;
  }

  long generation() {
    return generation;
  }

  Arc state() {
    return machine.arc();
  }

  long term() {
    return division.getInfo().getCurrentTerm();
  }

  /** Whether it leads, and has applied all that earlier leaders committed. */
  boolean leads() {
    return isOpen() && division.getInfo().isLeader() && division.getInfo().isLeaderReady();
  }

  /** Whether it leads a majority that answers. Ratis takes some seconds more to step down. */
  boolean isFollowed() {
    Set<NodeId> present = new HashSet<>(Set.of(self));
    silences()
        .forEach(
            (node, silence) -> {
              if (silence.compareTo(Pulses.LIMIT) < 0) {
                present.add(node);
              }
            });
    return leads() && Quorum.isMet(membership(), present);
  }

  /** Who leads, as far as this copy knows. */
  Optional<Reign> reign() {
    long term = term();
    RaftPeerId leader = division.getInfo().getLeaderId();
    if (leader == null || term() != term || !isOpen()) {
      return Optional.empty();
    }
    var reign = Reign.newBuilder().setArc(arc).setGeneration(generation).setTerm(term);
    return Optional.of(reign.setLeader(RaftCalls.node(leader).bits()).build());
  }

  Candidacy candidacy() {
    return candidacy;
  }

  Appenders appenders() {
    return appenders;
  }

  void postponeElection() {
    RatisInternals.postponeElection(division);
  }

  void forgetLeader() {
    RatisInternals.forgetLeader(division);
  }

  void stand() {
    RatisInternals.hastenElection(division);
  }

  /** Ratis closes a copy that finds itself removed, or whose disk fails. */
  boolean isOpen() {
    return division.getInfo().isAlive();
  }

  long committedIndex() {
    return division.getRaftLog().getLastCommittedIndex();
  }

  Membership membership() {
    RaftConfiguration configuration = division.getRaftConf();
    Membership.Builder membership = Membership.newBuilder();
    configuration.getCurrentPeers().forEach(peer -> membership.addCurrent(bits(peer)));
    configuration.getPreviousPeers().forEach(peer -> membership.addPrevious(bits(peer)));
    return membership.build();
  }

  /** Whether these are the leader's members, for good, with no other node on its way in. */
  boolean isSettledOn(Membership membership) {
    return membership.getPreviousCount() == 0
        && silences().size() == membership.getCurrentCount() - 1
        && division.getRaftConf().getLogEntryIndex() <= committedIndex()
        && membership().equals(membership);
  }

  /** For a leader, how long ago each other node last answered it. */
  Map<NodeId, Duration> silences() {
    RoleInfoProto role = division.getInfo().getRoleInfoProto();
    // Ratis backdates the silence of a node that has yet to answer, which would cut its grace
    // short.
    long mostMillis = Math.max(role.getRoleElapsedTimeMs(), Pulses.LIMIT.toMillis());
    Map<NodeId, Duration> silences = new HashMap<>();
    for (var other : role.getLeaderInfo().getFollowerInfoList()) {
      NodeId node = RaftCalls.node(RaftPeerId.valueOf(other.getId().getId()));
      silences.put(node, Duration.ofMillis(Math.min(other.getLastRpcElapsedTimeMs(), mostMillis)));
    }
    return silences;
  }

  CopyStatus.Builder status() {
    CopyStatus.Builder status = CopyStatus.newBuilder();
    if (!machine.hasState()) {
      return status;
    }
    TermIndex last = machine.getLastAppliedTermIndex();
    TermIndex logged = isOpen() ? division.getRaftLog().getLastEntryTermIndex() : null;
    if (logged != null && logged.compareTo(last) > 0) {
      last = logged;
    }
    return status
        .setHasState(true)
        .setGeneration(generation)
        .setLeading(leads())
        .setVoting(isVoting())
        .setLastTerm(last.getTerm())
        .setLastIndex(last.getIndex())
        .setRevision(state().revision())
        .setMembership(membership());
  }

  void enlist(long term) {
    enlistedTerm = term;
  }

  /**
   * One at a time, so that an append that is sent again is not acknowledged before it is synced.
   */
  synchronized ByteString deliver(CatalogCall call) throws IOException {
    long termBefore = term();
    ByteString reply = RaftCalls.deliver(call, server, machine.hasState() ? 0 : enlistedTerm);
    if (call.hasRequestVote() && term() > termBefore) {
      candidacy.noteElection();
    }
    if ((call.hasAppendEntries() || call.hasInstallSnapshot()) && isVoting()) {
      standForElection(membership().getCurrentList().contains(self.bits()));
    }
    return reply;
  }

  /** Ratis closes a copy that stands while not a member, though a change may yet need its vote. */
  private void standForElection(boolean stand) throws IOException {
    if (stand != standing) {
      long call = CallId.getAndIncrement();
      check(
          server.leaderElectionManagement(
              stand
                  ? LeaderElectionManagementRequest.newResume(client, server.getId(), group, call)
                  : LeaderElectionManagementRequest.newPause(client, server.getId(), group, call)));
      standing = stand;
    }
  }

  /** Answers once a majority has synced the write. May block while the log's queue is full. */
  CompletableFuture<ArcAnswer> write(ArcRequest request) {
    RaftClientRequest write =
        RaftClientRequest.newBuilder()
            .setClientId(client)
            .setServerId(server.getId())
            .setGroupId(group)
            .setCallId(CallId.getAndIncrement())
            .setType(RaftClientRequest.writeRequestType())
            .setMessage(ArcMachine.message(request))
            .build();
    try {
      // The server would start a thread for each write of a burst.
      return ((RaftClientAsynchronousProtocol) division)
          .submitClientRequestAsync(write)
          .thenApply(Replica::answer);
    } catch (IOException e) {
      return CompletableFuture.failedFuture(e);
    }
  }

  /** Blocks until the change is committed, or has failed. New members first catch up. */
  void changeMembers(List<NodeId> from, List<NodeId> to) throws IOException, InterruptedException {
    var change =
        SetConfigurationRequest.Arguments.newBuilder()
            .setMode(SetConfigurationRequest.Mode.COMPARE_AND_SET)
            .setServersInCurrentConf(from.stream().map(RaftCalls::peer).toList())
            .setServersInNewConf(to.stream().map(RaftCalls::peer).toList())
            .build();
    long call = CallId.getAndIncrement();
    var reply =
        server.setConfigurationAsync(
            new SetConfigurationRequest(client, server.getId(), group, call, change));
    while (true) {
      try {
        check(reply.get(RECRUIT_REVIEW_PERIOD.toMillis(), TimeUnit.MILLISECONDS));
        return;
      } catch (TimeoutException unfinished) {
        appenders.reviewRecruits();
      } catch (ExecutionException e) {
        throw new IOException(e.getCause());
      }
    }
  }

  void passLead(NodeId heir) throws IOException {
    long call = CallId.getAndIncrement();
    RaftPeerId peer = RaftCalls.peer(heir).getId();
    long limitMillis = PASS_LEAD_LIMIT.toMillis();
    check(
        server.transferLeadership(
            new TransferLeadershipRequest(client, server.getId(), group, call, peer, limitMillis)));
  }

  boolean isSnapshotDue() {
    return machine.isSnapshotDue();
  }

  /** Blocks until a snapshot holds all that has been applied. */
  void snapshot() throws IOException {
    // Ratis counts a missing snapshot as one at index 0, and so would never take one there.
    if (machine.getLastAppliedTermIndex().getIndex() == 0) {
      var nothing = ArcRequest.newBuilder().setGet(ArcRequest.Get.getDefaultInstance());
      write(nothing.build()).join();
    }
    long call = CallId.getAndIncrement();
    check(
        server.snapshotManagement(
            SnapshotManagementRequest.newCreate(
                client, server.getId(), group, call, SNAPSHOT_LIMIT.toMillis(), 1)));
  }

  /**
   * Closes, and gives the state with the rest of the log applied: only a majority could tell which
   * of that was acknowledged. A write that Ratis applies meanwhile still takes effect once.
   */
  Arc salvage() throws IOException {
    RaftLog log = division.getRaftLog();
    List<LogEntryProto> rest = new ArrayList<>();
    for (long i = machine.getLastAppliedTermIndex().getIndex() + 1; i < log.getNextIndex(); i++) {
      rest.add(log.get(i));
    }
    close();
    rest.stream()
        .filter(LogEntryProto::hasStateMachineLogEntry)
        .forEach(entry -> state().handle(ArcMachine.request(entry)).join());
    return state();
  }

  @Override
  public void close() throws IOException {
    server.close();
    state().releasePolls();
  }

  boolean isVoting() {
    return division.getInfo().getLifeCycleState().isRunning();
  }

  private static long bits(RaftPeer peer) {
    return RaftCalls.node(peer.getId()).bits();
  }

  private static ArcAnswer answer(RaftClientReply reply) {
    if (!reply.isSuccess()) {
      throw new CompletionException(reply.getException());
    }
    var content = reply.getMessage().getContent().asReadOnlyByteBuffer();
    return Messages.parse(ArcAnswer.parser(), ByteString.copyFrom(content));
  }

  private static void check(RaftClientReply reply) throws IOException {
    if (!reply.isSuccess()) {
      throw new IOException(reply.getException());
    }
  }
}
