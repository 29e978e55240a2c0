package dev.strum.ring.catalog.raft;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import dev.strum.proto.CatalogCall;
import dev.strum.proto.CatalogReply;
import dev.strum.ring.NodeId;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collection;
import java.util.HexFormat;
import java.util.concurrent.ExecutionException;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotReplyProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteReplyProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionReplyProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionRequestProto;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.rpc.RpcFactory;
import org.apache.ratis.rpc.RpcType;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.RaftServerRpc;
import org.apache.ratis.server.ServerFactory;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.leader.LeaderState;
import org.apache.ratis.server.leader.LogAppender;
import org.apache.ratis.thirdparty.com.google.protobuf.MessageLite;
import org.jspecify.annotations.Nullable;

/** Carries one copy's Raft messages over the ring's calls. Ratis knows nodes by id alone. */
final class RaftCalls implements RaftServerRpc, ServerFactory {
  private static final String PARAMETER = "strum.calls";
  private static final Duration TIMEOUT = Duration.ofSeconds(3);

  /** A candidate cannot try again while it waits for a paused node, so these are short. */
  private static final Duration PRE_VOTE_TIMEOUT = Duration.ofMillis(500);

  private static final Duration VOTE_TIMEOUT = Duration.ofMillis(1200);

  /** Ratis notes an acknowledgement only once its call has returned, so none can end the wait. */
  private static final Duration TURN_CHECK_PERIOD = Duration.ofMillis(10);

  private static final Duration SNAPSHOT_RETRY_DELAY = Duration.ofMillis(250);

  /** Ratis makes this by its name. */
  public static final class Type implements RpcType {
    @Override
    public String name() {
      return Type.class.getName();
    }

    @Override
    public RpcFactory newFactory(Parameters parameters) {
      return parameters.getNonNull(PARAMETER, RaftCalls.class);
    }
  }

  private final Link link;
  private final int arc;
  private final long generation;
  private final Appenders appenders;

  RaftCalls(Link link, int arc, long generation, Appenders appenders) {
    this.appenders = appenders;
    this.link = link;
    this.arc = arc;
    this.generation = generation;
  }

  static RaftPeer peer(NodeId node) {
    return RaftPeer.newBuilder().setId(node.toString()).build();
  }

  static NodeId node(RaftPeerId peer) {
    return new NodeId(HexFormat.fromHexDigitsToLong(peer.toString()));
  }

  /** Hands a call to Ratis, unless it is from a leader of a term before the given one. Blocks. */
  static ByteString deliver(CatalogCall call, RaftServer server, long leastTerm)
      throws IOException {
    return bytes(
        switch (call.getKindCase()) {
          case APPEND_ENTRIES -> {
            var request = AppendEntriesRequestProto.parseFrom(view(call.getAppendEntries()));
            checkTerm(request.getLeaderTerm(), leastTerm);
            // Ratis would keep a recruit from voting until after the change that needs its vote.
            yield server.appendEntries(request.toBuilder().setInitializing(false).build());
          }
          case INSTALL_SNAPSHOT -> {
            var request = InstallSnapshotRequestProto.parseFrom(view(call.getInstallSnapshot()));
            checkTerm(request.getLeaderTerm(), leastTerm);
            InstallSnapshotReplyProto reply = server.installSnapshot(request);
            if (request.getSnapshotChunk().getDone()) {
              // A recruit may be made a member at once, and votes only after its first heartbeat.
              server.appendEntries(
                  AppendEntriesRequestProto.newBuilder()
                      .setServerRequest(request.getServerRequest())
                      .setLeaderTerm(request.getLeaderTerm())
                      .build());
            }
            yield reply;
          }
          case REQUEST_VOTE ->
              server.requestVote(RequestVoteRequestProto.parseFrom(view(call.getRequestVote())));
          case START_ELECTION ->
              server.startLeaderElection(
                  StartLeaderElectionRequestProto.parseFrom(view(call.getStartElection())));
          default -> throw new IllegalArgumentException("not for Ratis: " + call.getKindCase());
        });
  }

  Parameters asParameters() {
    Parameters parameters = new Parameters();
    parameters.put(PARAMETER, this, RaftCalls.class);
    return parameters;
  }

  @Override
  public AppendEntriesReplyProto appendEntries(AppendEntriesRequestProto request)
      throws IOException {
    NodeId recipient = node(RaftPeerId.valueOf(request.getServerRequest().getReplyId()));
    while (appenders.mustWait(recipient, request.getEntriesList())) {
      hold(TURN_CHECK_PERIOD); // Ratis interrupts an appender that it stops.
    }
    var call = CatalogCall.newBuilder().setAppendEntries(bytes(request));
    return AppendEntriesReplyProto.parseFrom(send(request.getServerRequest(), call, TIMEOUT));
  }

  @Override
  public InstallSnapshotReplyProto installSnapshot(InstallSnapshotRequestProto request)
      throws IOException {
    var call = CatalogCall.newBuilder().setInstallSnapshot(bytes(request));
    try {
      return InstallSnapshotReplyProto.parseFrom(send(request.getServerRequest(), call, TIMEOUT));
    } catch (IOException e) {
      // Ratis waits before it repeats a failed append, but would repeat this in a tight loop.
      hold(SNAPSHOT_RETRY_DELAY);
      throw e;
    }
  }

  @Override
  public RequestVoteReplyProto requestVote(RequestVoteRequestProto request) throws IOException {
    var call = CatalogCall.newBuilder().setRequestVote(bytes(request));
    Duration timeout = request.getPreVote() ? PRE_VOTE_TIMEOUT : VOTE_TIMEOUT;
    return RequestVoteReplyProto.parseFrom(send(request.getServerRequest(), call, timeout));
  }

  @Override
  public StartLeaderElectionReplyProto startLeaderElection(StartLeaderElectionRequestProto request)
      throws IOException {
    var call = CatalogCall.newBuilder().setStartElection(bytes(request));
    return StartLeaderElectionReplyProto.parseFrom(send(request.getServerRequest(), call, TIMEOUT));
  }

  @Override
  public RaftServerRpc newRaftServerRpc(RaftServer server) {
    return this;
  }

  @Override
  public LogAppender newLogAppender(
      RaftServer.Division server, LeaderState state, FollowerInfo follower) {
    LogAppender appender = LogAppender.newLogAppenderDefault(server, state, follower);
    appenders.add(appender);
    return appender;
  }

  @Override
  public RpcType getRpcType() {
    return new Type();
  }

  @Override
  public @Nullable InetSocketAddress getInetSocketAddress() {
    return null;
  }

  // Connections are the transport's business, so the rest has nothing to do.

  @Override
  public void start() {}

  @Override
  public void addRaftPeers(Collection<RaftPeer> peers) {}

  @Override
  public void handleException(RaftPeerId peer, Exception failure, boolean reconnect) {}

  @Override
  public void close() {}

  private ByteBuffer send(RaftRpcRequestProto header, CatalogCall.Builder call, Duration timeout)
      throws IOException {
    if (link.generation(arc) > generation) {
      throw new IOException("this copy is superseded");
    }
    NodeId node = node(RaftPeerId.valueOf(header.getReplyId()));
    try {
      CatalogReply reply = link.call(node, arc, call, timeout).get();
      if (!reply.hasRaft()) {
        throw new IOException(node + " has no copy");
      }
      return view(reply.getRaft());
    } catch (ExecutionException e) {
      throw new IOException(e.getCause());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    }
  }

  private static void hold(Duration duration) throws InterruptedIOException {
    try {
      Thread.sleep(duration.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException();
    }
  }

  private static void checkTerm(long term, long leastTerm) throws IOException {
    if (term < leastTerm) {
      throw new IOException("this copy was not enlisted by term " + term);
    }
  }

  private static ByteString bytes(MessageLite message) {
    return UnsafeByteOperations.unsafeWrap(message.toByteArray());
  }

  private static ByteBuffer view(ByteString bytes) {
    return bytes.asReadOnlyByteBuffer();
  }
}
