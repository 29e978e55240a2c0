package dev.strum.engine.stream.access;

import dev.strum.engine.plan.Table;
import dev.strum.engine.stream.StreamOptions;
import dev.strum.log.LogId;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A partition of a stream.
 *
 * @param stream its name, by which a steward finds the definition
 */
public record Partition(String stream, long streamId, int index) {
  public static final String LOG_KIND = "stream";

  public static Partition of(Table stream, int index) {
    return new Partition(stream.name(), stream.streamId().orElseThrow(), index);
  }

  public static Partition of(LogId log) {
    String[] parts = log.name().split("/", 3);
    return new Partition(parts[2], Long.parseLong(parts[0], 16), Integer.parseInt(parts[1]));
  }

  /** Those of a stream and of its rejects. */
  public static List<Partition> withRejects(Table stream) {
    return Stream.concat(allOf(stream).stream(), allOf(RejectsTable.of(stream)).stream()).toList();
  }

  public static List<Partition> allOf(Table stream) {
    return IntStream.range(0, StreamOptions.of(stream).partitions())
        .mapToObj(index -> of(stream, index))
        .toList();
  }

  public Partition sibling(int other) {
    return new Partition(stream, streamId, other);
  }

  public LogId log() {
    return new LogId(LOG_KIND, Long.toString(streamId, 16) + "/" + index + "/" + stream);
  }
}
