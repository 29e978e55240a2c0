package dev.strum.engine.connector.simulator;

import com.google.common.base.Ticker;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.strum.columns.Batch;
import dev.strum.columns.Watermarks;
import dev.strum.engine.task.Progress;
import dev.strum.engine.task.Source;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Gives each row once it is due, and moves the watermark with time even between rows. */
final class PacedSource implements Source {
  private static final long TICK_MILLIS = 10;
  private static final double NANOS_PER_MICRO = 1e3;

  private final RowGenerator generator;
  private final RowGenerator.Cursor cursor;
  private final Schedule schedule;
  private final Ticker ticker;
  private final Progress progress;
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(
          new ThreadFactoryBuilder().setDaemon(true).setNameFormat("strum-simulator").build());
  private long startNanos;
  private long nextRow;
  private long watermark = Watermarks.NONE;

  PacedSource(RowGenerator generator, Schedule schedule, Ticker ticker, Progress progress) {
    this.generator = generator;
    this.cursor = generator.newCursor();
    this.schedule = schedule;
    this.ticker = ticker;
    this.progress = progress;
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // It ends with the timer.
  public void start(Runnable wake) {
    startNanos = ticker.read();
    timer.scheduleWithFixedDelay(wake, TICK_MILLIS, TICK_MILLIS, TimeUnit.MILLISECONDS);
  }

  @Override
  public @Nullable Batch poll() {
    double elapsedMicros = (double) (ticker.read() - startNanos) / NANOS_PER_MICRO;
    long now = schedule.startMicros() + (long) Math.min(elapsedMicros * schedule.speed(), 0x1p62);
    int count = (int) Math.min(Batch.TARGET_ROWS, schedule.rowsDueBy(now) - nextRow);
    Batch batch = count == 0 ? null : cursor.rows(nextRow, count).withWatermark(watermark);
    nextRow += count;
    progress.rowsRead.add(count);
    watermark =
        nextRow < schedule.rows()
            ? generator.watermarkAt(Math.min(now, schedule.dueMicros(nextRow)))
            : Watermarks.END;
    return batch;
  }

  @Override
  public long watermark() {
    return watermark;
  }

  @Override
  public void close() {
    timer.shutdownNow();
  }
}
