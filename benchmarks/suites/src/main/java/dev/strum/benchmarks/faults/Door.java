package dev.strum.benchmarks.faults;

import java.io.IOException;
import java.util.List;

/** A way to send rows. One thread uses it. */
interface Door {
  /**
   * Returns once the rows are acknowledged.
   *
   * @throws IOException if they are in doubt: each may be stored, but not twice
   */
  void send(List<Reading> rows) throws IOException, InterruptedException;
}
