package dev.strum.columns.text;

import java.util.List;

/** Finds the cells of one chunk's records, on one thread. */
interface Splitter {
  /** Sets the cells of each record, or leaves it out. */
  void split(Cells cells);

  /** Once split: names that the records have and the schema has not, or the first few. */
  default List<String> ignoredNames() {
    return List.of();
  }

  /** Whether a record that is no good as a row repeats what stood above the input's first row. */
  default boolean repeatsHeading(int record) {
    return false;
  }
}
