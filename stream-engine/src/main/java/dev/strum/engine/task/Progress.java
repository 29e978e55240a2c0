package dev.strum.engine.task;

import java.util.concurrent.atomic.LongAdder;

/** Counts of a statement's work. Any thread may add to them or read them while it runs. */
public final class Progress {
  /** Rows that sources gave. */
  public final LongAdder rowsRead = new LongAdder();

  /** Titles, units, comments, empty rows, and bad rows that the user chose to ignore. */
  public final LongAdder rowsPassedOver = new LongAdder();

  /** Rows that an operator left out because they came behind their watermark. */
  public final LongAdder rowsLate = new LongAdder();

  /** Rows that reached a sink. */
  public final LongAdder rowsWritten = new LongAdder();

  /** The work that sources foresee, weighed in bytes of input. 0 while none knows its end. */
  public final LongAdder workExpected = new LongAdder();

  /** How much of {@link #workExpected} is done. */
  public final LongAdder workDone = new LongAdder();
}
