package dev.strum.engine.task;

import dev.strum.columns.Batch;
import org.jspecify.annotations.Nullable;

/** Where a task's rows come from. It wakes the task when it has something new. */
interface Inlet {
  /** Rows for one input of the task's first operator. */
  record Arrival(int input, Batch batch) {}

  /** The next rows, or nothing if there are none now. */
  @Nullable Arrival poll();

  /** A watermark that all later rows carry or exceed. */
  long watermark();
}
