package dev.strum.engine.stream;

import dev.strum.engine.connector.Connector;
import java.util.List;

/**
 * Reads streams live, for one run of one statement. Its {@link #read} waits for the ring. Both
 * lists here have an element for each call to that, in order, with a position for each partition.
 */
public interface Following extends Connector {
  /** Where the sources began. */
  List<List<Position>> starts();

  /** Where the sources stand after their last polls. Any thread may ask. */
  List<List<Position>> positions();
}
