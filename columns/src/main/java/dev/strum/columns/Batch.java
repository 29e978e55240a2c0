package dev.strum.columns;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Rows that travel together, as immutable columns of one size.
 *
 * @param size the number of rows, which a batch with no columns has too
 * @param watermark the watermark that these rows arrived under. It alone decides which of them are
 *     late, so the answer never depends on how tasks are scheduled
 */
public record Batch(List<Column> columns, int size, long watermark) {
  /**
   * The size that producers aim for: enough to spread the cost of dispatch, and few enough that a
   * batch stays in a core's cache. Consumers accept any size.
   */
  public static final int TARGET_ROWS = 4096;

  public Batch {
    columns = List.copyOf(columns);
  }

  public Batch(List<Column> columns, int size) {
    this(columns, size, Watermarks.NONE);
  }

  /** The rows of one or more batches of the same types, under the first one's watermark. */
  public static Batch concatenate(List<Batch> batches) {
    Batch first = batches.get(0);
    int size = batches.stream().mapToInt(Batch::size).sum();
    List<Column> columns = new ArrayList<>();
    for (Column column : first.columns) {
      ColumnBuilder builder = column.newBuilder(size);
      batches.forEach(batch -> builder.append(batch.column(columns.size())));
      columns.add(builder.build());
    }
    return new Batch(columns, size, first.watermark);
  }

  public boolean isEmpty() {
    return size == 0;
  }

  public Column column(int index) {
    return columns.get(index);
  }

  /** The array behind a {@link LongColumn}. */
  public long[] longs(int index) {
    return ((LongColumn) columns.get(index)).values();
  }

  /** The rows at the first {@code count} positions, in that order. */
  public Batch gather(int[] positions, int count) {
    Column[] gathered = new Column[columns.size()];
    for (int i = 0; i < gathered.length; i++) {
      gathered[i] = columns.get(i).gather(positions, count);
    }
    return new Batch(List.of(gathered), count, watermark);
  }

  public Batch gather(int[] positions) {
    return gather(positions, positions.length);
  }

  /** As {@link #gather}, for positions that rise strictly: all the rows then cost no copy. */
  public Batch filter(int[] positions, int count) {
    return count == size ? this : gather(positions, count);
  }

  /** As {@link #filter}, but by {@link Column#pick}. */
  public Batch pick(int[] positions, int count) {
    if (count == size) {
      return this;
    }
    Column[] picked = new Column[columns.size()];
    Arrays.setAll(picked, i -> columns.get(i).pick(positions, count));
    return new Batch(List.of(picked), count, watermark);
  }

  /** Whether it has picked text that is yet to be copied, and may never need to be. */
  public boolean hasBorrowedText() {
    return columns.stream().anyMatch(Column::isBorrowed);
  }

  /** The rows from one position up to another. */
  public Batch slice(int from, int to) {
    return to - from == size ? this : gather(IntStream.range(from, to).toArray());
  }

  /** The columns at these indexes, in that order. */
  public Batch select(List<Integer> indexes) {
    Column[] selected = new Column[indexes.size()];
    for (int i = 0; i < selected.length; i++) {
      selected[i] = columns.get(indexes.get(i));
    }
    return new Batch(List.of(selected), size, watermark);
  }

  /** The columns from one index up to another. */
  public Batch selectRange(int from, int to) {
    return new Batch(columns.subList(from, to), size, watermark);
  }

  /** These rows with more columns after their own. */
  public Batch append(List<? extends Column> more) {
    List<Column> all = new ArrayList<>(columns);
    all.addAll(more);
    return new Batch(all, size, watermark);
  }

  public Batch withWatermark(long watermark) {
    return new Batch(columns, size, watermark);
  }

  public long retainedBytes() {
    long bytes = 0;
    for (Column column : columns) {
      bytes += column.retainedBytes();
    }
    return bytes;
  }
}
