package dev.strum.ring.catalog.raft;

import dev.strum.ring.catalog.Catalog;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.RaftConfigKeys;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.server.RaftServerConfigKeys.LeaderElection;
import org.apache.ratis.server.RaftServerConfigKeys.Log;
import org.apache.ratis.server.RaftServerConfigKeys.Rpc;
import org.apache.ratis.util.SizeInBytes;
import org.apache.ratis.util.TimeDuration;

/** Sizes Ratis for a few small groups that are mostly idle, where it expects one that is busy. */
final class RaftSettings {
  /**
   * A member that has been silent for half of this is sent a heartbeat. That is longer than the
   * time between {@link Pulses}, so an idle arc has none.
   */
  private static final Duration SHORTEST_ELECTION_TIMEOUT = Duration.ofSeconds(3);

  /**
   * A leader without a majority steps down after this. A {@link Candidacy} does not wait for it.
   */
  private static final Duration LONGEST_ELECTION_TIMEOUT = Duration.ofMillis(3500);

  /** A silent recruit is given up after this, of which Ratis counts the first timeout as past. */
  private static final Duration RECRUIT_LIMIT = LONGEST_ELECTION_TIMEOUT.plusSeconds(3);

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

  private static void setTimes(RaftProperties settings) {
    Rpc.setTimeoutMin(settings, of(SHORTEST_ELECTION_TIMEOUT));
    Rpc.setTimeoutMax(settings, of(LONGEST_ELECTION_TIMEOUT));
    RaftServerConfigKeys.setStagingTimeout(settings, of(RECRUIT_LIMIT));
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
