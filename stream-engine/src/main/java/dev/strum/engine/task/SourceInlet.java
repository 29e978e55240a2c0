package dev.strum.engine.task;

import dev.strum.columns.Batch;
import dev.strum.columns.Watermarks;
import org.jspecify.annotations.Nullable;

/** A source, read only while it is not too far ahead of the others. */
final class SourceInlet implements Inlet {
  private final Source source;
  private final Alignment.Member alignment;

  /** As last reported, so that a task never ends before the others know that its source has. */
  private long watermark = Watermarks.NONE;

  SourceInlet(Source source, Alignment.Member alignment) {
    this.source = source;
    this.alignment = alignment;
  }

  @Override
  public @Nullable Arrival poll() {
    if (!alignment.mayRead()) {
      return null;
    }
    Batch batch = source.poll();
    watermark = source.watermark();
    alignment.report(watermark, batch != null);
    return batch == null ? null : new Arrival(0, batch);
  }

  @Override
  public long watermark() {
    return watermark;
  }
}
