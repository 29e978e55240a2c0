package dev.strum.engine.state;

import java.util.List;

/** How many rows each table of a block is likely to get, so that it is not enlarged on the way. */
public record Room(List<Integer> tables) {
  public static final Room NONE = new Room(List.of());

  /** It is 0 for a table that is not listed. */
  public int of(int table) {
    return table < tables.size() ? tables.get(table) : 0;
  }
}
