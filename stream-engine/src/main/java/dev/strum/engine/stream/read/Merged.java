package dev.strum.engine.stream.read;

import dev.strum.columns.Batch;
import dev.strum.engine.task.Progress;
import dev.strum.engine.task.Source;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Several partitions as one source, which reads first from the one whose time lags most. */
final class Merged implements Source {
  private final List<Source> sources;
  private final Progress progress;

  Merged(List<? extends Source> sources, Progress progress) {
    this.sources = new ArrayList<>(sources);
    this.progress = progress;
  }

  @Override
  public void start(Runnable wake) {
    sources.forEach(source -> source.start(wake));
  }

  @Override
  public @Nullable Batch poll() {
    sources.sort(Comparator.comparingLong(Source::watermark));
    for (int i = 0; i < sources.size(); i++) {
      Batch batch = sources.get(i).poll();
      if (batch != null) {
        // Those with equal watermarks take turns.
        sources.add(sources.remove(i));
        progress.rowsRead.add(batch.size());
        return batch;
      }
    }
    return null;
  }

  @Override
  public long watermark() {
    return sources.stream().mapToLong(Source::watermark).min().orElseThrow();
  }

  @Override
  public void close() {
    sources.forEach(Source::close);
  }
}
