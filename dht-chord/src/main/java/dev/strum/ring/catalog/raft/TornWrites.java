package dev.strum.ring.catalog.raft;

import com.google.protobuf.CodedInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.apache.ratis.protocol.exceptions.ChecksumException;
import org.apache.ratis.server.RaftServerConfigKeys.Log.CorruptionPolicy;
import org.apache.ratis.server.raftlog.segmented.LogSegment;
import org.apache.ratis.server.raftlog.segmented.LogSegmentPath;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.util.FileUtils;
import org.apache.ratis.util.SizeInBytes;

/**
 * A crash can cut a log's last entry short, which was then never acknowledged. Ratis forgives that
 * only at the end of a file, but fills its files with zeros ahead of use, and so takes it for
 * damage.
 */
final class TornWrites {
  private static final String OPEN_SEGMENT = "log_inprogress_";

  private TornWrites() {}

  /** For a log that is yet to be opened. Fails on any other damage, and leaves that as it is. */
  static void discard(RaftStorage storage) throws IOException {
    for (LogSegmentPath segment : LogSegmentPath.getLogSegmentPaths(storage)) {
      if (segment.getPath().getFileName().toString().startsWith(OPEN_SEGMENT)) {
        discard(segment);
      }
    }
  }

  private static void discard(LogSegmentPath segment) throws IOException {
    Path file = segment.getPath();
    SizeInBytes limit = SizeInBytes.valueOf(RaftSettings.MAX_ENTRY_BYTES);
    try {
      LogSegment.readSegmentFile(
          file.toFile(), segment.getStartEnd(), limit, CorruptionPolicy.EXCEPTION, null, null);
    } catch (ChecksumException mismatch) {
      if (!endsInZeros(Files.readAllBytes(file), Math.toIntExact(mismatch.getPos()))) {
        throw mismatch;
      }
      FileUtils.truncateFile(file.toFile(), mismatch.getPos());
    }
  }

  /** Whether nothing was written from an entry's last byte on. It is a length, a body and a sum. */
  private static boolean endsInZeros(byte[] log, int entryStart) throws IOException {
    CodedInputStream entry = CodedInputStream.newInstance(log, entryStart, log.length - entryStart);
    entry.skipRawBytes(entry.readRawVarint32() + Integer.BYTES);
    int lastByte = entryStart + entry.getTotalBytesRead() - 1;
    return IntStream.range(lastByte, log.length).allMatch(i -> log[i] == 0);
  }
}
