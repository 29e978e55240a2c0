package dev.strum.engine.plan;

/** One column of an ORDER BY. NaN is the greatest number. */
public record SortKey(int column, boolean descending, boolean nullsFirst) {
  /** The order that SQL means by default, in which NULL is the least value. */
  public static SortKey ascending(int column) {
    return new SortKey(column, false, true);
  }

  /** The same order of another column. */
  public SortKey of(int otherColumn) {
    return new SortKey(otherColumn, descending, nullsFirst);
  }
}
