package dev.strum.ring.catalog.raft;

import dev.strum.ring.NodeId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.atomic.LongAccumulator;
import java.util.regex.Matcher;
import java.util.stream.Stream;
import org.apache.ratis.server.RaftServerConfigKeys.Log.CorruptionPolicy;
import org.apache.ratis.server.raftlog.segmented.LogSegment;
import org.apache.ratis.server.raftlog.segmented.LogSegmentPath;
import org.apache.ratis.statemachine.impl.SimpleStateMachineStorage;
import org.apache.ratis.util.SizeInBytes;

/**
 * Ratis replaces a small file even if it could not write the new one. A full disk so leaves it
 * empty, and Ratis then refuses to open the copy.
 */
final class EmptiedFiles {
  static final String TERM_AND_VOTE = "raft-meta";

  /** {@link ArcMachine} sees that the log has the members for as long as this file lacks them. */
  static final String MEMBERS = "raft-meta.conf";

  private static final String CHECKSUM_SUFFIX = ".md5";

  /** Only a majority's pre-votes begin a term, so far fewer than these pass without an entry. */
  private static final long TERMS_LEAPT = 1_000_000;

  private EmptiedFiles() {}

  /** For a copy that is yet to be opened. */
  static void mend(Path copy, NodeId self) throws IOException {
    List<Path> files;
    try (Stream<Path> all = Files.walk(copy)) {
      files = all.filter(Files::isRegularFile).toList();
    }
    for (Path file : files) {
      String name = file.getFileName().toString();
      if (name.equals(TERM_AND_VOTE) && Files.size(file) == 0) {
        stand(file, lastTermIn(files) + TERMS_LEAPT, self);
      } else if ((name.equals(MEMBERS) || name.endsWith(CHECKSUM_SUFFIX))
          && Files.size(file) == 0) {
        Files.delete(file);
      }
    }
  }

  /**
   * A copy that has forgotten its vote must take no part in that term or an earlier one. So it
   * votes for itself in a later term, as Raft lets any node do at any time.
   */
  private static void stand(Path file, long term, NodeId self) throws IOException {
    Properties vote = new Properties();
    vote.setProperty("term", Long.toString(term));
    vote.setProperty("votedFor", RaftCalls.peer(self).getId().toString());
    CatalogFolder.write(file, output -> vote.store(output, null));
  }

  private static long lastTermIn(List<Path> files) throws IOException {
    LongAccumulator last = new LongAccumulator(Math::max, 0);
    for (Path file : files) {
      Matcher snapshot =
          SimpleStateMachineStorage.SNAPSHOT_REGEX.matcher(file.getFileName().toString());
      if (snapshot.matches()) {
        last.accumulate(Long.parseLong(snapshot.group(1)));
      }
      LogSegmentPath segment = LogSegmentPath.matchLogSegment(file);
      if (segment != null) {
        LogSegment.readSegmentFile(
            file.toFile(),
            segment.getStartEnd(),
            SizeInBytes.valueOf(RaftSettings.MAX_ENTRY_BYTES),
            CorruptionPolicy.WARN_AND_RETURN,
            null,
            entry -> last.accumulate(entry.getTerm()));
      }
    }
    return last.get();
  }
}
