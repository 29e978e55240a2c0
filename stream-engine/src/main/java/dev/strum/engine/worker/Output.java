package dev.strum.engine.worker;

import dev.strum.columns.Batch;
import dev.strum.columns.Type;
import dev.strum.columns.UserException;
import dev.strum.columns.Values;
import dev.strum.columns.Watermarks;
import dev.strum.engine.operator.Rejects;
import dev.strum.engine.stream.Transactions;
import dev.strum.engine.task.Layout;
import dev.strum.engine.task.Outlet;
import dev.strum.proto.TasksSaved;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What a task writes to streams: the rows that it rejects and, in the last stage, its results. */
final class Output implements Outlet, Rejects {
  private static final List<Type> REJECT_TYPES = List.of(Type.STRING, Type.STRING);

  private final Run run;
  private final boolean givesResult;
  private final Lane results;
  private final Lane rejects;
  private final List<List<@Nullable Object>> unwrittenRejects = new ArrayList<>();
  private final int task;
  private final Runnable wake;

  /** The checkpoint that will cover what is written now. */
  private long checkpoint;

  /** Until then the task replays its input, whose rejects were written before. */
  private boolean begun;

  Output(Run run, Layout.Slot slot, long checkpoint, Runnable wake) {
    this.run = run;
    this.task = slot.task();
    this.checkpoint = checkpoint;
    this.wake = wake;
    givesResult = slot.stage() == run.query.stages().size() - 1;
    results = new Lane(run.results);
    rejects = new Lane(run.rejects);
  }

  void begin() {
    begun = true;
  }

  @Override
  public boolean hasRoom() {
    return results.hasRoom() && rejects.hasRoom();
  }

  @Override
  public void write(Batch batch) {
    if (givesResult) {
      results.write(batch);
    }
  }

  @Override
  public void advance(long watermark) {
    if (givesResult && watermark == Watermarks.END) {
      run.want(checkpoint, true);
    }
  }

  @Override
  public void reject(String row, UserException cause) {
    if (begun) {
      unwrittenRejects.add(List.of(row, String.valueOf(cause.getMessage())));
      if (unwrittenRejects.size() >= Batch.TARGET_ROWS) {
        flush();
      }
    }
  }

  @Override
  public void flush() {
    if (!unwrittenRejects.isEmpty()) {
      rejects.write(Values.toBatch(REJECT_TYPES, unwrittenRejects));
      unwrittenRejects.clear();
    }
  }

  /** Ends a checkpoint's rows, counts them, and completes once they are durable. */
  CompletableFuture<?> save(TasksSaved.Builder report) {
    flush();
    checkpoint++;
    report.setResultRows(results.rows).setRejectedRows(rejects.rows);
    return CompletableFuture.allOf(results.end(), rejects.end());
  }

  void close() {
    results.close();
    rejects.close();
  }

  /** The way to one stream, which is opened at the first row. */
  private final class Lane {
    private final Transactions stream;
    private Transactions.@Nullable Writer writer;
    private long rows;

    Lane(Transactions stream) {
      this.stream = stream;
    }

    boolean hasRoom() {
      return writer == null || writer.hasRoom();
    }

    void write(Batch batch) {
      if (writer == null) {
        writer = stream.open(run.name.getEpoch(), task, wake);
      }
      writer.write(checkpoint, batch, Output.this);
      rows += batch.size();
      run.want(checkpoint, true);
    }

    CompletableFuture<?> end() {
      rows = 0;
      return writer == null ? CompletableFuture.completedFuture(null) : writer.flushed();
    }

    void close() {
      if (writer != null) {
        writer.close();
      }
    }
  }
}
