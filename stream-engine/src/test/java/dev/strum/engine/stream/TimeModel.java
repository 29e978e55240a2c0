package dev.strum.engine.stream;

import dev.strum.columns.Watermarks;
import dev.strum.engine.stream.Readings.Row;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** The rules of time for one partition, a row at a time. Rows are long past or far ahead. */
final class TimeModel {
  record Stored(Row row, long watermark) {
    boolean isLate() {
      return row.micros() < watermark;
    }
  }

  final List<Stored> stored = new ArrayList<>();
  long watermark = Watermarks.NONE;
  private final Set<Long> seen = new HashSet<>();
  private final boolean dedup;
  private final long nowMicros;

  TimeModel(boolean dedup, long nowMicros) {
    this.dedup = dedup;
    this.nowMicros = nowMicros;
  }

  /** The counts of accepted, late, rejected and duplicate rows. */
  List<Long> deliver(List<Row> rows) {
    long[] counts = new long[4];
    long next = watermark;
    for (Row row : rows) {
      if (row.micros() == null) {
        counts[2]++;
      } else if (!seen.add(row.id()) && dedup) {
        counts[3]++;
      } else {
        stored.add(new Stored(row, watermark));
        counts[0]++;
        counts[1] += row.micros() < watermark ? 1 : 0;
        if (row.micros() < nowMicros) {
          next = Math.max(next, row.micros() - Readings.DELAY);
        }
      }
    }
    watermark = next;
    return List.of(counts[0], counts[1], counts[2], counts[3]);
  }

  void advance(long to) {
    watermark = Math.max(watermark, to);
  }
}
