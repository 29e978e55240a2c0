package dev.strum.ring.catalog.raft;

import dev.strum.ring.catalog.Catalog;
import java.lang.reflect.Field;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.RaftConfigKeys;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.server.RaftServerConfigKeys.LeaderElection;
import org.apache.ratis.server.RaftServerConfigKeys.Log;
import org.apache.ratis.server.RaftServerConfigKeys.Rpc;
import org.apache.ratis.util.JvmPauseMonitor;
import org.apache.ratis.util.SizeInBytes;
import org.apache.ratis.util.TimeDuration;

/** Sizes Ratis for eight small groups that are mostly idle, where it expects one that is busy. */
final class RaftSettings {
  /** Heartbeats come twice in this time. */
  private static final Duration SHORTEST_ELECTION_TIMEOUT = Duration.ofMillis(1200);

  /** A failover takes up to twice this, or three times after a split vote. */
  static final Duration LONGEST_ELECTION_TIMEOUT = Duration.ofMillis(1500);

  static final int MAX_ENTRY_BYTES = Catalog.MAX_VALUE_BYTES + (16 << 10);
  private static final SizeInBytes SEGMENT = SizeInBytes.valueOf(1 << 20);

  private RaftSettings() {}

  static RaftProperties forCopy(Path folder) {
    RaftProperties settings = new RaftProperties();
    RaftConfigKeys.Rpc.setType(settings, new RaftCalls.Type());
    RaftServerConfigKeys.setStorageDir(settings, List.of(folder.toFile()));
    // Appends come one at a time. Composing them would start a thread for each on a small machine.
    Log.setAppendEntriesComposeEnabled(settings, false);
    setTimes(settings);
    setSizes(settings);
    return settings;
  }

  /**
   * Each server's monitor wakes three times a second, has no setting to turn it off, and would shut
   * the server down after a laptop's sleep. A paused leader steps down without it, for want of
   * answers.
   */
  static void stopPauseMonitor(RaftServer server) {
    try {
      Field monitor = server.getClass().getDeclaredField("pauseMonitor");
      monitor.setAccessible(true);
      ((JvmPauseMonitor) monitor.get(server)).stop();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("this version of Ratis keeps its pause monitor elsewhere", e);
    }
  }

  private static void setTimes(RaftProperties settings) {
    Rpc.setTimeoutMin(settings, of(SHORTEST_ELECTION_TIMEOUT));
    Rpc.setTimeoutMax(settings, of(LONGEST_ELECTION_TIMEOUT));
    // Pre-votes keep a restarted node's haste from unseating a leader.
    Rpc.setFirstElectionTimeoutMin(settings, of(Duration.ofMillis(100)));
    Rpc.setFirstElectionTimeoutMax(settings, of(Duration.ofMillis(600)));
    Rpc.setSleepTime(settings, of(Duration.ofMillis(250)));
    LeaderElection.setLeaderStepDownWaitTime(settings, of(LONGEST_ELECTION_TIMEOUT));
    RaftServerConfigKeys.setSleepDeviationThreshold(settings, of(SHORTEST_ELECTION_TIMEOUT));
    // The arc itself remembers outcomes, also across snapshots.
    RaftServerConfigKeys.RetryCache.setExpiryTime(settings, of(Duration.ofSeconds(5)));
  }

  private static void setSizes(RaftProperties settings) {
    Log.Appender.setBufferByteLimit(settings, SizeInBytes.valueOf(MAX_ENTRY_BYTES));
    Log.Appender.setSnapshotChunkSizeMax(settings, SEGMENT);
    // An entry's length and checksum come on top.
    Log.setWriteBufferSize(settings, SizeInBytes.valueOf(MAX_ENTRY_BYTES + Long.BYTES));
    Log.setPreallocatedSize(settings, SizeInBytes.valueOf(64 << 10));
    Log.setSegmentSizeMax(settings, SEGMENT);
    Log.setSegmentCacheNumMax(settings, 2);
    // A record of each commit would double the syncs.
    Log.setLogMetadataEnabled(settings, false);
    // A dead member must not pin the log.
    Log.setPurgeUptoSnapshotIndex(settings, true);
    Log.setPurgeGap(settings, 1);
    RaftServerConfigKeys.Snapshot.setRetentionFileNum(settings, 2);
  }

  private static TimeDuration of(Duration duration) {
    return TimeDuration.valueOf(duration.toMillis(), TimeUnit.MILLISECONDS);
  }
}
