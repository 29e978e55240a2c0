package dev.strum.engine.plan;

/** What keeps a join's matches close in time, and so lets it forget rows. */
public sealed interface JoinBound {
  /** The left input's column that the bound speaks of. */
  int leftTime();

  /** The right input's column that the bound speaks of. */
  int rightTime();

  /** The same bound between other columns. */
  default JoinBound between(int leftTime, int rightTime) {
    if (this instanceof Interval interval) {
      return new Interval(leftTime, rightTime, interval.lowerMicros(), interval.upperMicros());
    }
    return this instanceof AllTime
        ? new AllTime(leftTime, rightTime)
        : new SameWindow(leftTime, rightTime);
  }

  /**
   * No bound: both times are {@link Window#LAST_INSTANT}, and rows are kept until the inputs end.
   */
  record AllTime(int leftTime, int rightTime) implements JoinBound {}

  /**
   * Two window ends are equal. In the result, only the windows' own columns remain window ends and
   * event times, and only on a side that is never padded with NULL.
   */
  record SameWindow(int leftTime, int rightTime) implements JoinBound {}

  /**
   * The right event time minus the left one is from {@code lowerMicros} to {@code upperMicros},
   * both included. In the result only those two remain event times, each unless its side can be
   * padded with NULL.
   */
  record Interval(int leftTime, int rightTime, long lowerMicros, long upperMicros)
      implements JoinBound {}
}
