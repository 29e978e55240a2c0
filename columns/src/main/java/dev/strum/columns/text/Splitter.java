package dev.strum.columns.text;

/** Finds the cells of one chunk's records, on one thread. */
interface Splitter {
  /** Sets the cells of each record, or leaves it out. */
  void split(Cells cells);

  /** Whether a record that is no good as a row repeats what stood above the input's first row. */
  default boolean repeatsHeading(int record) {
    return false;
  }
}
