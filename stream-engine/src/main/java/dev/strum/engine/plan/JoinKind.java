package dev.strum.engine.plan;

/** Which rows a join gives. */
public enum JoinKind {
  INNER,
  LEFT,
  RIGHT,
  FULL,
  /** Once, each left row that has a match. */
  SEMI,
  /** Each left row that has none. */
  ANTI;

  /** Whether the result has the columns of both sides, not of the left alone. */
  public boolean givesPairs() {
    return this != SEMI && this != ANTI;
  }

  public boolean keepsUnmatchedLeft() {
    return this == LEFT || this == FULL || this == ANTI;
  }

  public boolean keepsUnmatchedRight() {
    return this == RIGHT || this == FULL;
  }
}
