package dev.strum.engine.connector.filesystem;

import dev.strum.columns.Batch;
import dev.strum.columns.Watermarks;
import dev.strum.engine.connector.ReadAhead;
import dev.strum.engine.task.Progress;
import dev.strum.engine.task.Source;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Gives rows in the order of the text, as soon as other threads have parsed them. */
final class StreamingSource implements Source {
  private final Chunks chunks;
  private final Supplier<Function<Chunks.Named, Batch>> parsers;
  private final ToLongFunction<Batch> watermarkAfter;
  private final List<Integer> outputColumns;
  private final int threads;
  private final Progress progress;
  private @Nullable ReadAhead<Chunks.Named, Batch> batches;
  private long watermark = Watermarks.NONE;

  StreamingSource(
      Chunks chunks,
      Supplier<Function<Chunks.Named, Batch>> parsers,
      ToLongFunction<Batch> watermarkAfter,
      List<Integer> outputColumns,
      int threads,
      Progress progress) {
    this.chunks = chunks;
    this.parsers = parsers;
    this.watermarkAfter = watermarkAfter;
    this.outputColumns = outputColumns;
    this.threads = threads;
    this.progress = progress;
  }

  @Override
  public void start(Runnable wake) {
    batches = ReadAhead.start(chunks, parsers, threads, wake);
  }

  @Override
  public @Nullable Batch poll() {
    Objects.requireNonNull(batches, "not started");
    while (watermark != Watermarks.END && batches.isReady()) {
      Batch batch = batches.take();
      if (batch == null) {
        watermark = Watermarks.END;
      } else if (!batch.isEmpty()) {
        Batch output = batch.select(outputColumns).withWatermark(watermark);
        watermark = watermarkAfter.applyAsLong(batch);
        progress.rowsRead.add(batch.size());
        return output;
      }
    }
    return null;
  }

  @Override
  public long watermark() {
    return watermark;
  }

  @Override
  public void close() {
    if (batches != null) {
      batches.close();
    }
    chunks.close();
  }
}
