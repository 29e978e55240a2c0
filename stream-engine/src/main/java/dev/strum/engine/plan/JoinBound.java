package dev.strum.engine.plan;

import dev.strum.columns.Watermarks;
import java.util.Optional;

/** What keeps a join's matches close in time, and so lets it forget rows. */
public sealed interface JoinBound {
  /** The left input's column that the bound speaks of. */
  int leftTime();

  /** The right input's column that the bound speaks of. */
  int rightTime();

  /** Whether its inputs' event time matters to the join. */
  default boolean goesByTime() {
    return this instanceof Endless endless
        ? endless.grace().isPresent()
        : !(this instanceof AllTime);
  }

  /** The same bound between other columns. */
  default JoinBound between(int leftTime, int rightTime) {
    if (this instanceof Interval interval) {
      return new Interval(leftTime, rightTime, interval.lowerMicros(), interval.upperMicros());
    }
    if (this instanceof Lookup lookup) {
      return new Lookup(leftTime, rightTime, lookup.reference());
    }
    if (this instanceof Endless endless) {
      return new Endless(
          leftTime,
          rightTime,
          endless.leftUpdates(),
          endless.rightUpdates(),
          endless.lifetime(),
          endless.grace());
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
   * No bound, over inputs that need not end: the result is at all times that of the rows so far.
   * Where it {@link #givesUpdates}, the two columns are the rows' kinds, and the left one is also
   * the result's. Otherwise they are {@link Window#LAST_INSTANT}.
   *
   * @param leftUpdates whether that side may retract rows
   * @param lifetime how long a row is kept. If there is one, each side has a stamp as its last
   *     column
   * @param grace present if rows match only within a window, whose end is the last of the keys. A
   *     row is then not in the result by itself until that is due
   */
  record Endless(
      int leftTime,
      int rightTime,
      boolean leftUpdates,
      boolean rightUpdates,
      Optional<Lifetime> lifetime,
      Optional<Grace> grace)
      implements JoinBound {
    public boolean givesUpdates(JoinKind kind) {
      return grace.isPresent()
          || leftUpdates
          || rightUpdates
          || kind.keepsUnmatchedLeft()
          || kind.keepsUnmatchedRight();
    }

    public Endless living(Optional<Lifetime> other) {
      return new Endless(leftTime, rightTime, leftUpdates, rightUpdates, other, grace);
    }
  }

  /**
   * The right side is a <i>reference</i>, in which each left row is looked up as it comes. Left
   * rows are not kept, and pass with their times and their lateness as through a filter. Their time
   * here is {@link Window#LAST_INSTANT}. The join keeps no unmatched right rows.
   */
  record Lookup(int leftTime, int rightTime, Reference reference) implements JoinBound {
    /** A reference's watermark once it has given all that it held when it was opened. */
    public static final long LOADED = Watermarks.END - 1;

    /**
     * The reference is the operator's first input, so that it goes first where both have waited.
     */
    public static final int REFERENCE_INPUT = 0;

    public static final int PROBE_INPUT = 1;
  }

  /** Which of the rows that a {@link Lookup}'s right side has given are there to be found. */
  enum Reference {
    ALL_ROWS,
    /** For each key, the last of those with the latest time. */
    LATEST_ROWS,
    /** Those that have not been retracted. Their time's column has their kinds. */
    STANDING_ROWS
  }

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
