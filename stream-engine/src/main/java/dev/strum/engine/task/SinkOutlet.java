package dev.strum.engine.task;

import dev.strum.columns.Batch;

/** A query's result, on its way to a sink that other tasks may share. */
final class SinkOutlet implements Outlet {
  private final Sink sink;
  private final Progress progress;
  private boolean unflushed;

  SinkOutlet(Sink sink, Progress progress) {
    this.sink = sink;
    this.progress = progress;
  }

  @Override
  public boolean hasRoom() {
    return true;
  }

  @Override
  public void write(Batch batch) {
    synchronized (sink) {
      sink.write(batch);
    }
    progress.rowsWritten.add(batch.size());
    unflushed = true;
  }

  @Override
  public void advance(long watermark) {}

  @Override
  public void flush() {
    if (unflushed) {
      synchronized (sink) {
        sink.flush();
      }
      unflushed = false;
    }
  }
}
