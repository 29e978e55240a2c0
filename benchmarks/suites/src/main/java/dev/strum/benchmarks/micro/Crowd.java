package dev.strum.benchmarks.micro;

import com.google.common.collect.Lists;
import dev.strum.columns.Batch;
import dev.strum.engine.state.Memory;
import java.util.List;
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
  /** The same in the smaller blocks of a lasting query. */
  MANY_LASTING;

  private static final int PARTS = 10;

  /** As often as a session flushes, at some millions of rows a second. */
  private static final int BATCHES_PER_FLUSH = 60;

  int runs() {
    return this == FEW ? PARTS : 1;
  }

  int batchesPerFlush() {
    return BATCHES_PER_FLUSH / runs();
  }

  Memory memory() {
    return this == MANY_LASTING ? Memory.unlimited().forLastingTask() : Memory.unlimited();
  }

  /** Its input, from readings that have so many keys. */
  List<Batch> of(List<Batch> readings, int keys) {
    return this == FEW
        ? Lists.partition(readings, PARTS).stream().map(some -> ofFirstKeys(some, keys)).toList()
        : readings;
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
}
