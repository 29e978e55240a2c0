package dev.strum.client;

import dev.strum.columns.Batch;
import dev.strum.columns.Schema;

/**
 * Hears what a script's statements give, on the thread that runs the script. A slow listener slows
 * the query, and one that throws ends it.
 */
@FunctionalInterface
public interface Results {
  /**
   * The work of a SELECT or an INSERT.
   *
   * @param passedOver titles, units, comments, empty rows and ignored bad rows
   * @param late rows that an operator left out because they came behind their watermark
   */
  record Counts(long read, long passedOver, long late, long written) {}

  /** A statement begins to give rows. */
  default void begin(Schema columns) {}

  /** The next rows of that statement, one at least. */
  void rows(Batch rows);

  /** That statement has given all its rows. */
  default void end() {}

  /** What EXPLAIN gives. */
  default void explain(String plan) {}

  /** A remark for people, such as why no rows are coming. */
  default void notice(String text) {}

  /** A SELECT or an INSERT has succeeded. */
  default void finished(Counts counts) {}
}
