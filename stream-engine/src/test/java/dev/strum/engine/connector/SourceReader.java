package dev.strum.engine.connector;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.strum.columns.Batch;
import dev.strum.columns.Type;
import dev.strum.columns.Values;
import dev.strum.columns.Watermarks;
import dev.strum.engine.task.Source;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.stream.LongStream;

/** Reads a source as a task would, and holds it to the contract of {@link Source}. */
public final class SourceReader implements AutoCloseable {
  private final Source source;
  private final Semaphore wakes = new Semaphore(0);

  public SourceReader(Source source) {
    this.source = source;
    source.start(wakes::release);
  }

  /** All the batches, source by source. The sources are then closed. */
  public static List<Batch> drain(List<Source> sources) {
    List<Batch> batches = new ArrayList<>();
    for (Source source : sources) {
      try (SourceReader reader = new SourceReader(source)) {
        for (Batch batch = reader.next(); batch != null; batch = reader.next()) {
          batches.add(batch);
        }
      }
    }
    return batches;
  }

  public static List<List<Object>> rows(List<Type> types, List<Batch> batches) {
    return batches.stream().flatMap(batch -> Values.toRows(types, batch).stream()).toList();
  }

  public static LongStream longs(Batch batch, int column) {
    return Arrays.stream(batch.longs(column), 0, batch.size());
  }

  public static void assertNoneLate(List<Batch> batches, int timeColumn) {
    for (Batch batch : batches) {
      assertThat(longs(batch, timeColumn).min().orElseThrow())
          .isGreaterThanOrEqualTo(batch.watermark());
    }
  }

  /** Waits for the next batch, and gives null at the end. */
  public Batch next() {
    while (true) {
      long before = source.watermark();
      Batch batch = source.poll();
      assertThat(source.watermark()).isGreaterThanOrEqualTo(before);
      if (batch != null) {
        assertThat(batch.watermark()).isGreaterThanOrEqualTo(before);
        return batch;
      }
      if (source.watermark() == Watermarks.END) {
        return null;
      }
      assertThat(Uninterruptibles.tryAcquireUninterruptibly(wakes, Duration.ofSeconds(20)))
          .as("the source wakes its task")
          .isTrue();
    }
  }

  public long watermark() {
    return source.watermark();
  }

  @Override
  public void close() {
    source.close();
  }
}
