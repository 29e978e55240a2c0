package dev.strum.engine.stream.steward;

import dev.strum.columns.Watermarks;
import dev.strum.engine.stream.format.EventTimes;
import dev.strum.engine.stream.format.Records;
import dev.strum.proto.stream.Entry;
import dev.strum.proto.stream.Part;
import dev.strum.proto.stream.Place;
import dev.strum.proto.stream.Segment;
import dev.strum.proto.stream.Summary;
import dev.strum.proto.stream.TimeRange;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * An index of a partition, by arrival for retention and by event time for snapshots. It grows
 * coarser as the log grows longer, and so fits in every summary.
 *
 * <p>It covers only <i>news</i>: records with rows or a new watermark. Readers go no further, so
 * pins and summaries never move them.
 */
final class Segments {
  private static final int MAX_SEGMENTS = 1024;
  private static final long FULL_BYTES = 512 << 10;

  private final List<Segment> segments;
  private Place oldest;

  Segments(Summary summary) {
    segments = new ArrayList<>(summary.getSegmentsList());
    oldest = summary.hasOldest() ? summary.getOldest() : Records.place(0, Watermarks.NONE);
  }

  Place oldest() {
    return oldest;
  }

  /** Just after the last news. */
  Place end() {
    return segments.isEmpty() ? oldest : segments.get(segments.size() - 1).getEnd();
  }

  long bytes() {
    return segments.stream().mapToLong(Segment::getBytes).sum();
  }

  Optional<Segment> first() {
    return segments.stream().findFirst();
  }

  /**
   * Notes a record of news.
   *
   * @param spanMicros how far apart the arrivals in one segment should be at most
   */
  void add(Entry entry, long offset, long spanMicros) {
    Segment.Builder added =
        Segment.newBuilder()
            .setEnd(Records.place(offset + 1, entry.getTime().getWatermark()))
            .setFirstArrived(entry.getArrived())
            .setLastArrived(entry.getArrived())
            .setBytes(entry.getSerializedSize());
    entry.getRows().getPartsList().stream()
        .filter(Part::hasTimes)
        .map(Part::getTimes)
        .reduce(EventTimes::union)
        .ifPresent(added::setTimes);
    segments.add(added.build());

    int previous = segments.size() - 2;
    if (previous >= 0
        && segments.get(previous).getBytes() < FULL_BYTES
        && entry.getArrived() - segments.get(previous).getFirstArrived() < spanMicros) {
      joinWithNext(previous);
    } else if (segments.size() > MAX_SEGMENTS) {
      joinWithNext(smallestPair());
    }
  }

  /** Forgets the segments that arrived before a time and end at or before an offset. */
  void expire(long beforeMicros, long limit) {
    int count = 0;
    while (count < segments.size()
        && segments.get(count).getLastArrived() < beforeMicros
        && segments.get(count).getEnd().getOffset() <= limit) {
      oldest = segments.get(count++).getEnd();
    }
    segments.subList(0, count).clear();
  }

  /** The first offset, from this one on, where rows of these times may be. */
  long seek(long from, TimeRange times) {
    long offset = from;
    if (offset < oldest.getOffset()) {
      return offset;
    }
    for (Segment segment : segments) {
      if (segment.getEnd().getOffset() > offset) {
        if (segment.hasTimes() && EventTimes.overlap(segment.getTimes(), times)) {
          break;
        }
        offset = segment.getEnd().getOffset();
      }
    }
    return offset;
  }

  void addTo(Summary.Builder summary) {
    summary.addAllSegments(segments).setOldest(oldest);
  }

  private int smallestPair() {
    int smallest = 0;
    for (int i = 1; i < segments.size() - 1; i++) {
      if (pairBytes(i) < pairBytes(smallest)) {
        smallest = i;
      }
    }
    return smallest;
  }

  private long pairBytes(int first) {
    return segments.get(first).getBytes() + segments.get(first + 1).getBytes();
  }

  private void joinWithNext(int index) {
    Segment first = segments.get(index);
    Segment.Builder joined =
        segments.get(index + 1).toBuilder()
            .setFirstArrived(first.getFirstArrived())
            .setBytes(pairBytes(index));
    if (first.hasTimes()) {
      joined.setTimes(
          joined.hasTimes()
              ? EventTimes.union(first.getTimes(), joined.getTimes())
              : first.getTimes());
    }
    segments.remove(index + 1);
    segments.set(index, joined.build());
  }
}
