package dev.strum.engine.stream.format;

import dev.strum.columns.Watermarks;
import dev.strum.columns.text.Timestamps;
import dev.strum.engine.connector.LiveTime;
import dev.strum.engine.plan.Table;
import dev.strum.engine.stream.Hidden;
import dev.strum.proto.stream.Part;
import dev.strum.proto.stream.TimeRange;

/** What records say of their rows' event times, so that few need to be decoded. */
public final class EventTimes {
  private EventTimes() {}

  /** Whether only a partition's steward can know a stream's event times. */
  public static boolean dependOnArrival(Table stream) {
    return stream
        .eventTime()
        .filter(time -> Hidden.ARRIVED.isReadBy(stream, time.column()))
        .isPresent();
  }

  /** The watermark of a stream whose time follows the clock. No row that arrives later is late. */
  public static long idleWatermark(Table stream, long nowMicros) {
    Table.EventTime time = stream.eventTime().orElseThrow();
    int precision = stream.schema().field(time.column()).type().precision();
    return Timestamps.truncate(nowMicros - time.delayMicros(), precision);
  }

  /** Describes a part whose rows have these times. */
  public static void measure(Part.Builder part, long[] times, long nowMicros) {
    part.clearTimes().clearNewest();
    int rows = part.getRows();
    if (rows == 0) {
      return;
    }
    long least = Long.MAX_VALUE;
    long greatest = Long.MIN_VALUE;
    for (int row = 0; row < rows; row++) {
      least = Math.min(least, times[row]);
      greatest = Math.max(greatest, times[row]);
    }
    part.setTimes(range(least, greatest));
    long newest = greatest <= nowMicros ? greatest : LiveTime.newest(times, 0, rows, nowMicros);
    if (newest != Watermarks.NONE) {
      part.setNewest(newest);
    }
  }

  public static TimeRange range(long least, long greatest) {
    return TimeRange.newBuilder().setLeast(least).setGreatest(greatest).build();
  }

  public static TimeRange union(TimeRange one, TimeRange other) {
    return range(
        Math.min(one.getLeast(), other.getLeast()),
        Math.max(one.getGreatest(), other.getGreatest()));
  }

  public static boolean overlap(TimeRange one, TimeRange other) {
    return one.getLeast() <= other.getGreatest() && other.getLeast() <= one.getGreatest();
  }
}
