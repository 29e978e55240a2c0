package dev.strum.ring.catalog.raft;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import dev.strum.proto.ArcRequest;
import dev.strum.proto.Messages;
import dev.strum.ring.catalog.arc.Arc;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.ratis.io.MD5Hash;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.proto.RaftProtos.RaftConfigurationProto;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.storage.FileInfo;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.statemachine.StateMachineStorage;
import org.apache.ratis.statemachine.TransactionContext;
import org.apache.ratis.statemachine.impl.BaseStateMachine;
import org.apache.ratis.statemachine.impl.SimpleStateMachineStorage;
import org.apache.ratis.statemachine.impl.SingleFileSnapshotInfo;
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;
import org.apache.ratis.util.LifeCycle;
import org.apache.ratis.util.MD5FileUtil;
import org.jspecify.annotations.Nullable;

/** An arc as Ratis drives it. Its log begins from a seed, so other copies begin from a snapshot. */
final class ArcMachine extends BaseStateMachine {
  /** A snapshot is due when the log is this long, and longer than the last snapshot. */
  private static final long LEAST_LOG_BYTES = 1 << 20;

  private final Arc arc = new Arc();
  private final SimpleStateMachineStorage storage = new SimpleStateMachineStorage();
  private final Path seed;
  private final Runnable onLeading;
  private final AtomicLong logBytes = new AtomicLong();
  private volatile long snapshotBytes;
  private volatile boolean hasState;
  private volatile boolean paused;
  private volatile @Nullable Path membersFile;

  /** The last change of members that was applied. */
  private volatile @Nullable LogEntryProto members;

  ArcMachine(Path seed, Runnable onLeading) {
    this.seed = seed;
    this.onLeading = onLeading;
  }

  static Message message(MessageLite content) {
    return Message.valueOf(UnsafeByteOperations.unsafeWrap(content.toByteArray()));
  }

  static ArcRequest request(LogEntryProto entry) {
    var data = entry.getStateMachineLogEntry().getLogData();
    return Messages.parse(ArcRequest.parser(), ByteString.copyFrom(data.asReadOnlyByteBuffer()));
  }

  Arc arc() {
    return arc;
  }

  /** False for a new copy, until its first snapshot comes. */
  boolean hasState() {
    return hasState;
  }

  boolean isSnapshotDue() {
    return logBytes.get() > Math.max(LEAST_LOG_BYTES, snapshotBytes);
  }

  @Override
  public void initialize(RaftServer server, RaftGroupId group, RaftStorage raftStorage)
      throws IOException {
    super.initialize(server, group, raftStorage);
    TornWrites.discard(raftStorage);
    membersFile =
        raftStorage.getStorageDir().getCurrentDir().toPath().resolve(EmptiedFiles.MEMBERS);
    storage.init(raftStorage);
    reinitialize();
  }

  @Override
  public void notifyLeaderReady() {
    onLeading.run();
  }

  @Override
  public void notifyConfigurationChanged(long term, long index, RaftConfigurationProto changed) {
    members =
        LogEntryProto.newBuilder()
            .setTerm(term)
            .setIndex(index)
            .setConfigurationEntry(changed)
            .build();
  }

  @Override
  public void pause() {
    paused = true;
  }

  @Override
  public LifeCycle.State getLifeCycleState() {
    return paused ? LifeCycle.State.PAUSED : LifeCycle.State.RUNNING;
  }

  @Override
  public void reinitialize() throws IOException {
    SingleFileSnapshotInfo snapshot = storage.loadLatestSnapshot();
    if (snapshot != null) {
      Path file = snapshot.getFile().getPath();
      if (snapshot.hasMd5()) {
        MD5FileUtil.verifySavedMD5(file.toFile(), MD5FileUtil.computeMd5ForFile(file.toFile()));
      }
      // Ratis does not sync a snapshot that it has received.
      CatalogFolder.sync(file);
      load(file);
      setLastAppliedTermIndex(snapshot.getTermIndex());
    } else if (Files.exists(seed)) {
      load(seed);
    }
    paused = false;
  }

  @Override
  public CompletableFuture<Message> applyTransaction(TransactionContext transaction) {
    checkState(hasState, "a write came before the first snapshot");
    LogEntryProto entry = transaction.getLogEntry();
    var answer = arc.handle(request(entry));
    logBytes.addAndGet(entry.getSerializedSize());
    updateLastAppliedTermIndex(entry.getTerm(), entry.getIndex());
    return answer.thenApply(ArcMachine::message);
  }

  @Override
  public long takeSnapshot() throws IOException {
    saveMembers();
    TermIndex last = getLastAppliedTermIndex();
    Path file = storage.getSnapshotFile(last.getTerm(), last.getIndex()).toPath();
    CatalogFolder.write(file, arc::save);
    MD5Hash digest = MD5FileUtil.computeAndSaveMd5ForFile(file.toFile());
    storage.updateLatestSnapshot(new SingleFileSnapshotInfo(new FileInfo(file, digest), last));
    snapshotBytes = Files.size(file);
    logBytes.set(0);
    return last.getIndex();
  }

  @Override
  public StateMachineStorage getStateMachineStorage() {
    return storage;
  }

  /** Ratis passes over a failure to save them, and a snapshot frees the log that has them too. */
  private void saveMembers() throws IOException {
    LogEntryProto applied = members;
    Path file = requireNonNull(membersFile);
    if (applied != null && (Files.notExists(file) || Files.size(file) == 0)) {
      CatalogFolder.write(file, applied::writeTo);
    }
  }

  private void load(Path file) throws IOException {
    try (InputStream input = new BufferedInputStream(Files.newInputStream(file))) {
      arc.restore(input);
    } catch (IOException e) {
      throw new IOException("cannot read " + file + ": " + e.getMessage(), e);
    }
    snapshotBytes = Files.size(file);
    logBytes.set(0);
    hasState = true;
  }
}
