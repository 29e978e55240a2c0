package dev.strum.benchmarks.micro;

import com.google.common.collect.Lists;
import dev.strum.columns.Batch;
import dev.strum.columns.Column;
import dev.strum.columns.LongColumn;
import dev.strum.columns.Watermarks;
import dev.strum.engine.state.Memory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/**
 * How many keys an operator has. A key is a sensor's number modulo some count. In every crowd it
 * has the same rows, in all and between two flushes, so the same share of rows change a result.
 */
public enum Crowd {
  /** The rows of a tenth of the keys. They are run ten times, each time by a new operator. */
  FEW,
  /** All the keys at once. */
  MANY,
  /**
   * All the keys, but a tenth at a time. The state grows as large as with {@link #MANY}, while no
   * more of it is in use than with {@link #FEW}, which spares most of the further cache misses.
   */
  MANY_IN_TURN,
  /** The same in blocks of ten times the size, which are then cut no more often than with a few. */
  MANY_IN_TURN_UNCUT;

  private static final int PARTS = 10;

  /** As often as a session flushes, at some millions of rows a second. */
  private static final int BATCHES_PER_FLUSH = 60;

  /** Longer than an input lasts. */
  private static final long TURN_MICROS = TimeUnit.SECONDS.toMicros(30);

  int runs() {
    return this == FEW ? PARTS : 1;
  }

  int batchesPerFlush() {
    return this == MANY ? BATCHES_PER_FLUSH : BATCHES_PER_FLUSH / PARTS;
  }

  Memory memory() {
    Memory usual = Memory.unlimited();
    return this == MANY_IN_TURN_UNCUT
        ? new Memory(usual.budget(), PARTS * usual.blockBytes(), usual.coldStore())
        : usual;
  }

  /** Its input, from readings that have so many keys. */
  List<Batch> of(List<Batch> readings, int keys) {
    if (this == MANY) {
      return readings;
    }
    List<Batch> few =
        Lists.partition(readings, PARTS).stream().map(some -> ofFirstKeys(some, keys)).toList();
    List<Batch> all = new ArrayList<>(few);
    for (int part = 1; this != FEW && part < PARTS; part++) {
      long before = all.get(all.size() - 1).watermark();
      for (Batch rows : few) {
        Batch later = shifted(rows, part * (keys / PARTS), part * TURN_MICROS);
        all.add(later.withWatermark(Math.max(before, later.watermark())));
      }
    }
    return all;
  }

  private static Batch ofFirstKeys(List<Batch> batches, int keys) {
    Batch rows = Batch.concatenate(batches);
    long[] sensors = rows.longs(0);
    return rows.gather(
            IntStream.range(0, rows.size())
                .filter(row -> sensors[row] % keys < keys / PARTS)
                .toArray())
        .withWatermark(batches.get(0).watermark());
  }

  private static Batch shifted(Batch rows, int sensors, long micros) {
    List<Column> columns = new ArrayList<>(rows.columns());
    columns.set(0, LongColumn.of(Arrays.stream(rows.longs(0)).map(n -> n + sensors).toArray()));
    columns.set(
        1, LongColumn.of(Arrays.stream(rows.longs(1)).map(time -> time + micros).toArray()));
    long watermark = rows.watermark();
    return new Batch(
        columns, rows.size(), Watermarks.isFinite(watermark) ? watermark + micros : watermark);
  }
}
