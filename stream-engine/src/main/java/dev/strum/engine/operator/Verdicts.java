package dev.strum.engine.operator;

import dev.strum.columns.Batch;
import dev.strum.columns.Column;
import dev.strum.engine.plan.Grace;
import dev.strum.engine.state.Timers;
import it.unimi.dsi.fastutil.booleans.BooleanArrays;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.concurrent.atomic.LongAdder;

/**
 * Where each entry of a table stands in a step that has a {@link Grace}: waiting to be given, given
 * and open to correction, or final and so dead. An entry is a group, a key or a row of one window,
 * and its timer is all that must be exported.
 */
public final class Verdicts {
  /** The entries to be given now, and then those that are final. One may be both. */
  public record Turn(int[] due, int[] ended) {}

  private static final Turn IDLE = new Turn(new int[0], new int[0]);

  private final Grace grace;
  private final Timers timers;
  private boolean[] given = BooleanArrays.EMPTY_ARRAY;

  /** An entry may be due as it comes, and a block learns that only by advancing. */
  private boolean hasNewEntries;

  /** Takes the table's timers, which only it may fire. */
  public Verdicts(Grace grace, Timers timers) {
    this.grace = grace;
    this.timers = timers;
  }

  /** Counts and leaves out the rows whose window, by its time in a column, is final. */
  public static Batch withoutLate(Batch rows, int time, Grace grace, LongAdder lateRows) {
    long[] times = rows.longs(time);
    Column column = rows.column(time);
    int[] onTime = new int[rows.size()];
    int count = 0;
    for (int row = 0; row < rows.size(); row++) {
      if (grace.finalAt(times[row]) > rows.watermark() || column.isNull(row)) {
        onTime[count++] = row;
      }
    }
    lateRows.add(rows.size() - count);
    return rows.filter(onTime, count);
  }

  /** Takes the times of a table's entries so far, and adds a timer for each that has none. */
  public void grow(long[] times, int entries) {
    int known = timers.size();
    timers.addLasting(entries - known);
    for (int entry = known; entry < entries; entry++) {
      await(entry, times[entry]);
    }
  }

  /** Has a new entry, which has a timer, wait for the window that has this time. */
  public void await(int entry, long time) {
    given = BooleanArrays.grow(given, timers.size());
    timers.reset(entry, grace.dueAt(time));
    hasNewEntries = true;
  }

  /** Takes back the exported timers of entries that wait again. */
  public void restore(int[] entries, long[] exported) {
    for (int i = 0; i < entries.length; i++) {
      given[entries[i]] = exported[i] > timers.timeOf(entries[i]);
      timers.reset(entries[i], exported[i]);
    }
  }

  public boolean isGiven(int entry) {
    return given[entry];
  }

  /** Those of these entries that have been given, each once. */
  public int[] givenAmong(int[] entries) {
    IntArrayList found = new IntArrayList();
    for (int entry : entries) {
      if (given[entry]) {
        given[entry] = false;
        found.add(entry);
      }
    }
    found.forEach(entry -> given[entry] = true);
    return found.toIntArray();
  }

  /** Moves the entries on to a watermark. */
  public Turn advance(long watermark) {
    hasNewEntries = false;
    if (timers.earliest() > watermark) {
      return IDLE;
    }
    Timers.Due fired = timers.fire(watermark);
    IntArrayList due = new IntArrayList();
    IntArrayList ended = new IntArrayList();
    for (int i = 0; i < fired.size(); i++) {
      int entry = fired.rows()[i];
      long end = fired.times()[i];
      if (!given[entry]) {
        given[entry] = true;
        due.add(entry);
        end += grace.latenessMicros();
      }
      if (end > watermark) {
        timers.set(entry, end);
      } else {
        ended.add(entry);
      }
    }
    return new Turn(due.toIntArray(), ended.toIntArray());
  }

  /** Whether the block must advance before a barrier, though the watermark has not moved. */
  public boolean hasNewEntries() {
    return hasNewEntries;
  }

  /** Without the timers. */
  public long bytes() {
    return given.length;
  }
}
