package dev.strum.ring.catalog.history;

import dev.strum.ring.catalog.Key;

/**
 * One call on one key, timed by {@link System#nanoTime}. No two writes may have the same value.
 *
 * @param answer null if the outcome is unknown. A call known to have had no effect is not recorded.
 */
public record Operation(Key key, Call call, Answer answer, long calledNanos, long answeredNanos) {
  public sealed interface Call {}

  public record Get() implements Call {}

  /**
   * A put, a delete, or either with a condition.
   *
   * @param value null to delete
   * @param expectedRevision null to write whatever is there
   */
  public record Write(String value, Long expectedRevision) implements Call {}

  public sealed interface Answer {}

  /** Null and 0 if the key had no value. */
  public record Read(String value, long revision) implements Answer {}

  /** The revision is the key's just afterwards, or 0 if it had no value. */
  public record Written(boolean applied, long revision) implements Answer {}
}
