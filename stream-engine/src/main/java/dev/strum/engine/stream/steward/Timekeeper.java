package dev.strum.engine.stream.steward;

import com.google.protobuf.ByteString;
import dev.strum.columns.Watermarks;
import dev.strum.proto.stream.Hold;
import dev.strum.proto.stream.Summary;
import dev.strum.proto.stream.Time;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/**
 * A partition's time. Rows, ADVANCE, other partitions and the clock say where the watermark is
 * <i>wanted</i>, and it goes as far that way as loads and writers allow.
 */
final class Timekeeper {
  private final Writers writers;
  private final Map<ByteString, Long> holds = new LinkedHashMap<>();
  private long watermark = Watermarks.NONE;
  private long wanted = Watermarks.NONE;
  private long newest = Watermarks.NONE;
  private boolean ending;

  Timekeeper(Summary summary, Writers writers) {
    this.writers = writers;
    summary.getHoldsList().forEach(hold -> hold(hold.getSender(), hold.getWatermark()));
  }

  long watermark() {
    return watermark;
  }

  long wanted() {
    return wanted;
  }

  long newest() {
    return newest;
  }

  boolean isEnding() {
    return ending;
  }

  void see(long eventTime) {
    newest = Math.max(newest, eventTime);
  }

  /** Takes effect with the next {@link #move}. */
  void want(long time) {
    if (time == Watermarks.END) {
      ending = true;
    } else {
      wanted = Math.max(wanted, time);
    }
  }

  void move() {
    long target = Math.min(ending ? Watermarks.END : wanted, writers.limit(wanted));
    for (long hold : holds.values()) {
      target = Math.min(target, hold);
    }
    watermark = Math.max(watermark, target);
  }

  /** Places a load's hold, or raises it. END removes it. */
  void hold(ByteString sender, long time) {
    if (time == Watermarks.END) {
      holds.remove(sender);
    } else {
      holds.merge(ByteString.copyFrom(sender.asReadOnlyByteBuffer()), time, Math::max);
    }
  }

  OptionalLong holdOf(ByteString sender) {
    Long hold = holds.get(sender);
    return hold == null ? OptionalLong.empty() : OptionalLong.of(hold);
  }

  List<ByteString> holders() {
    return List.copyOf(holds.keySet());
  }

  Time toTime() {
    return Time.newBuilder()
        .setWatermark(watermark)
        .setWanted(wanted)
        .setNewest(newest)
        .setEnding(ending)
        .build();
  }

  void restore(Time time) {
    watermark = time.getWatermark();
    wanted = time.getWanted();
    newest = time.getNewest();
    ending = time.getEnding();
  }

  void addTo(Summary.Builder summary) {
    holds.forEach(
        (sender, time) -> summary.addHolds(Hold.newBuilder().setSender(sender).setWatermark(time)));
  }
}
