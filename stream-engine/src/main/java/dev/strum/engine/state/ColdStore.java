package dev.strum.engine.state;

import dev.strum.columns.Batch;
import java.util.List;

/** A place outside the heap for evicted blocks. */
public interface ColdStore {
  Entry put(List<Batch> tables);

  /** One evicted block. */
  interface Entry {
    List<Batch> read();

    void delete();
  }
}
