package dev.strum.columns.text;

import java.util.function.Consumer;

/** Whole records of an input, with all that is needed to parse them, on any thread. */
public interface Chunk {

  /**
   * Parses every cell of every declared column. It may be called once.
   *
   * @param badRows is told, in order, of each row that is left out as bad. It may throw to stop
   */
  Rows parse(Consumer<BadRow> badRows);
}
