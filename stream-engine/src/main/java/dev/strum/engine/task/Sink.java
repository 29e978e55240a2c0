package dev.strum.engine.task;

import dev.strum.columns.Batch;

/**
 * Takes one task's share of a query's result. Calls come from one thread at a time, though not
 * always the same one.
 */
public interface Sink extends AutoCloseable {
  void write(Batch batch);

  /** No more rows are ready just now, so whoever watches should see those written. */
  default void flush() {}

  /** The whole query has succeeded, and every sink has had all its rows. */
  default void commit() {}

  /** Frees threads and files. Without a {@link #commit} before it, the query has failed. */
  @Override
  default void close() {}
}
