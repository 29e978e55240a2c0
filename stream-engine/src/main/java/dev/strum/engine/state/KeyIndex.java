package dev.strum.engine.state;

import dev.strum.columns.Batch;
import dev.strum.columns.BytesColumn;
import dev.strum.columns.Column;
import dev.strum.columns.LongColumn;
import dev.strum.columns.Type;
import it.unimi.dsi.fastutil.HashCommon;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.List;

/**
 * A hash table that numbers distinct keys from 0, a batch at a time. NULL is a key like any other.
 *
 * <p>A slot holds 32 bits of a key's hash, its <i>tag</i>, beside its number. A lookup first trusts
 * tags, and then checks the keys a column at a time. Both loops are nearly free of branches, so the
 * processor overlaps their cache misses. The rare row whose tag misled is looked up on its own.
 */
public final class KeyIndex {
  public static final int ABSENT = -1;

  private static final long EMPTY = 0;
  private static final int SLOTS_PER_KEY = 2;

  /**
   * A whole block's rows are looked up in steps. Then the slots that were read are still in the
   * cache when they are filled, and the table is enlarged for new keys and not for all their rows.
   */
  private static final int ROWS_AT_ONCE = Batch.TARGET_ROWS;

  private final Rows keys;

  /** For each column, the first of the latest keys that all have the same value in it. */
  private final int[] runStarts;

  private long[] slots = new long[0];

  /** A tag shifted right by this is its home slot, so growing needs no keys and keeps the order. */
  private int shift;

  public KeyIndex(List<Type> types, int capacity) {
    keys = new Rows(types, capacity);
    runStarts = new int[types.size()];
    reserve(Math.max(capacity, 1));
  }

  /** The number of each row's key, with new keys given the next numbers. */
  public int[] add(List<Column> columns, int size) {
    return lookUp(columns, size, true);
  }

  /** The number of each row's key, or {@link #ABSENT}. */
  public int[] find(List<Column> columns, int size) {
    return lookUp(columns, size, false);
  }

  /** The keys, by number. */
  public Batch keys() {
    return keys.view();
  }

  public int size() {
    return keys.size();
  }

  public long bytes() {
    return keys.bytes() + (long) slots.length * Long.BYTES;
  }

  private int[] lookUp(List<Column> columns, int size, boolean adding) {
    long[] folded = KeyHash.fold(columns, size);
    int[] numbers = new int[size];
    int[] missed = new int[Math.min(size, ROWS_AT_ONCE)];
    for (int from = 0; from < size; from += ROWS_AT_ONCE) {
      int to = Math.min(from + ROWS_AT_ONCE, size);
      int missedCount = probeHomeSlots(folded, numbers, from, to, missed);
      if (adding) {
        reserve(size() + missedCount);
        store(columns, missed, insert(folded, numbers, missed, missedCount));
      } else {
        probeOnward(folded, numbers, missed, missedCount);
      }
    }
    IntArrayList misled = new IntArrayList();
    for (int i = 0; i < columns.size() && size() > 0; i++) {
      if (!isInLatestRun(i, columns.get(i), numbers)) {
        checkKeys(keys().column(i), columns.get(i), numbers, misled);
      }
    }
    misled.forEach(row -> numbers[row] = lookUpExactly(columns, row, tag(folded[row]), adding));
    return numbers;
  }

  /** Reads each row's home slot, and lists the rows whose tag was not there. */
  private int probeHomeSlots(long[] folded, int[] numbers, int from, int to, int[] missed) {
    int count = 0;
    for (int row = from; row < to; row++) {
      int tag = tag(folded[row]);
      long entry = slots[tag >>> shift];
      numbers[row] = numberIn(entry);
      int difference = tagIn(entry) ^ tag;
      missed[count] = row;
      count += (difference | -difference) >>> 31;
    }
    return count;
  }

  private void probeOnward(long[] folded, int[] numbers, int[] rows, int count) {
    for (int i = 0; i < count; i++) {
      int tag = tag(folded[rows[i]]);
      numbers[rows[i]] = numberIn(slots[seek(tag, tag >>> shift)]);
    }
  }

  /** Numbers the listed rows, and narrows the list to those that brought a new tag. */
  private int insert(long[] folded, int[] numbers, int[] rows, int count) {
    int known = size();
    int added = 0;
    for (int i = 0; i < count; i++) {
      int row = rows[i];
      int tag = tag(folded[row]);
      int slot = seek(tag, tag >>> shift);
      if (slots[slot] == EMPTY) {
        slots[slot] = entry(tag, known + added);
        rows[added++] = row;
      }
      numbers[row] = numberIn(slots[slot]);
    }
    return added;
  }

  private void store(List<Column> columns, int[] rows, int count) {
    int known = size();
    keys.append(columns, rows, count);
    for (int i = 0; i < runStarts.length && count > 0; i++) {
      Column stored = keys().column(i);
      Column given = columns.get(i);
      // The run goes back over all the new keys, or else is taken to be the last alone.
      if (!given.isConstant()) {
        runStarts[i] = size() - 1;
      } else if (known > 0 && stored.compare(known - 1, given, 0) != 0) {
        runStarts[i] = known;
      }
    }
  }

  /**
   * Whether a column is sure to match in every row, with no cache miss for each. Rows of one window
   * or day mostly find keys that were all added since it began.
   */
  private boolean isInLatestRun(int column, Column given, int[] numbers) {
    if (!given.isConstant() || keys().column(column).compare(size() - 1, given, 0) != 0) {
      return false;
    }
    int start = runStarts[column];
    int signs = 0;
    for (int number : numbers) {
      signs |= (number - start) & ~number;
    }
    return signs >= 0;
  }

  private static void checkKeys(Column stored, Column given, int[] numbers, IntArrayList misled) {
    if (stored instanceof LongColumn longs && stored.nulls() == null && given.nulls() == null) {
      long[] storedValues = longs.values();
      long[] givenValues = ((LongColumn) given).values();
      for (int row = 0; row < numbers.length; row++) {
        int present = ~numbers[row] >> 31;
        if (((storedValues[numbers[row] & present] ^ givenValues[row]) & present) != 0) {
          misled.add(row);
        }
      }
      return;
    }
    if (stored instanceof BytesColumn texts && stored.nulls() == null && given.nulls() == null) {
      for (int row = 0; row < numbers.length; row++) {
        if (numbers[row] != ABSENT && !texts.hasSameBytes(numbers[row], (BytesColumn) given, row)) {
          misled.add(row);
        }
      }
      return;
    }
    for (int row = 0; row < numbers.length; row++) {
      if (numbers[row] != ABSENT && stored.compare(numbers[row], given, row) != 0) {
        misled.add(row);
      }
    }
  }

  private int lookUpExactly(List<Column> columns, int row, int tag, boolean adding) {
    if (adding) {
      reserve(size() + 1);
    }
    int slot = seek(tag, tag >>> shift);
    while (slots[slot] != EMPTY && !isKey(numberIn(slots[slot]), columns, row)) {
      slot = seek(tag, after(slot));
    }
    if (adding && slots[slot] == EMPTY) {
      slots[slot] = entry(tag, size());
      store(columns, new int[] {row}, 1);
    }
    return numberIn(slots[slot]);
  }

  private boolean isKey(int number, List<Column> columns, int row) {
    for (int i = 0; i < columns.size(); i++) {
      if (keys().column(i).compare(number, columns.get(i), row) != 0) {
        return false;
      }
    }
    return true;
  }

  /** The first slot from {@code start} on that is empty or has this tag. */
  private int seek(int tag, int start) {
    int slot = start;
    while (slots[slot] != EMPTY && tagIn(slots[slot]) != tag) {
      slot = after(slot);
    }
    return slot;
  }

  private int after(int slot) {
    return (slot + 1) & (slots.length - 1);
  }

  private void reserve(int keyCount) {
    if (keyCount * SLOTS_PER_KEY <= slots.length) {
      return;
    }
    long[] old = slots;
    slots = new long[HashCommon.nextPowerOfTwo(keyCount * SLOTS_PER_KEY)];
    shift = Integer.numberOfLeadingZeros(slots.length - 1);
    for (long entry : old) {
      if (entry != EMPTY) {
        place(entry);
      }
    }
  }

  private void place(long entry) {
    int slot = tagIn(entry) >>> shift;
    while (slots[slot] != EMPTY) {
      slot = after(slot);
    }
    slots[slot] = entry;
  }

  /** The hash's bits below the key group. Never 0, so that no tag matches an empty slot. */
  static int tag(long folded) {
    return (int) (KeyHash.hash(folded) >>> (Integer.SIZE - KeyGroups.BITS)) | 1;
  }

  private static long entry(int tag, int number) {
    return (long) tag << Integer.SIZE | (number + 1);
  }

  private static int tagIn(long entry) {
    return (int) (entry >>> Integer.SIZE);
  }

  /** {@link #ABSENT} for an empty slot. */
  private static int numberIn(long entry) {
    return (int) entry - 1;
  }
}
