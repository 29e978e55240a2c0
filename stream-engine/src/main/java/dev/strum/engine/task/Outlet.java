package dev.strum.engine.task;

import dev.strum.columns.Batch;

/** Where a task's rows go. It wakes the task when it has room again. */
public interface Outlet {
  boolean hasRoom();

  /** Takes rows, which are never none. Called only if there is room. */
  void write(Batch batch);

  /** Takes a watermark that all later rows carry or exceed. Needs no room. */
  void advance(long watermark);

  /** The rows so far are those that a checkpoint covers. Needs no room. */
  default void barrier(long checkpoint) {}

  /** The task has nothing to do for now. */
  default void flush() {}
}
