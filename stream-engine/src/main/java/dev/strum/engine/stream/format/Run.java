package dev.strum.engine.stream.format;

import dev.strum.columns.BytesColumnBuilder;
import dev.strum.columns.Column;
import dev.strum.columns.ColumnBuilder;
import dev.strum.columns.LongColumn;
import dev.strum.columns.Type;
import dev.strum.engine.stream.format.StoredRows.Slice;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.IntStream;

/** Parts that follow each other, as the columns of one batch. Any threads may share it. */
public final class Run {
  private static final int PARTITION_BITS = 5;
  private static final int ROW_BITS = 23;

  private final List<Slice> slices;
  private final int size;
  private final long watermark;
  private final boolean hasLate;
  private final Map<Integer, Column> stored = new HashMap<>(4);

  /** Takes one slice or more, and with those of a record all the rows that lie between them. */
  public Run(List<Slice> slices) {
    this.slices = slices;
    int rows = 0;
    long least = Long.MAX_VALUE;
    boolean late = false;
    for (Slice slice : slices) {
      rows += slice.part().getRows();
      least = Math.min(least, slice.part().getWatermark());
      late |= slice.part().getLate() > 0;
    }
    size = rows;
    watermark = least;
    hasLate = late;
  }

  public int size() {
    return size;
  }

  /** The least that any of the rows arrived under. */
  public long watermark() {
    return watermark;
  }

  public boolean hasLate() {
    return hasLate;
  }

  public long lastArrivedMicros() {
    return slices.get(slices.size() - 1).record().arrivedMicros();
  }

  /** The rows from a position on, if there are any. */
  public Optional<Run> from(long position) {
    if (position <= slices.get(0).position()) {
      return Optional.of(this);
    }
    List<Slice> rest = slices.stream().filter(slice -> slice.position() >= position).toList();
    return rest.isEmpty() ? Optional.empty() : Optional.of(new Run(rest));
  }

  /** The rows before a position, if there are any. */
  public Optional<Run> before(long position) {
    List<Slice> first = slices.stream().filter(slice -> slice.position() < position).toList();
    return first.isEmpty() ? Optional.empty() : Optional.of(new Run(first));
  }

  /** The position of the first part to end beyond so many rows, not counting the very first. */
  public OptionalLong cutAfter(int rows) {
    int total = slices.get(0).part().getRows();
    for (int next = 1; size > rows && next < slices.size(); next++) {
      total += slices.get(next).part().getRows();
      if (total > rows) {
        return OptionalLong.of(slices.get(next).position());
      }
    }
    return OptionalLong.empty();
  }

  synchronized Column stored(int index, Type type) {
    return stored.computeIfAbsent(index, absent -> join(index, type));
  }

  Column arrivals() {
    long[] arrivals = new long[size];
    int row = 0;
    for (Slice slice : slices) {
      Arrays.fill(arrivals, row, row + slice.part().getRows(), slice.record().arrivedMicros());
      row += slice.part().getRows();
    }
    return LongColumn.of(arrivals);
  }

  /**
   * Orders rows by their record's offset, their partition and their place in the record. A number
   * that wraps around only changes which of two rows with one time counts as the earlier.
   */
  Column positions(int partition) {
    long[] positions = new long[size];
    int row = 0;
    for (Slice slice : slices) {
      long record = (Records.offset(slice.position()) << PARTITION_BITS) + partition;
      for (int place = slice.firstRow(); place < slice.endRow(); place++) {
        positions[row++] = (record << ROW_BITS) + place;
      }
    }
    return LongColumn.of(positions);
  }

  Column topics() {
    BytesColumnBuilder topics = new BytesColumnBuilder(size);
    for (Slice slice : slices) {
      Topics.append(slice.part().getTopicsList(), slice.part().getRows(), topics);
    }
    return topics.build();
  }

  Column lateMarks(long[] times) {
    long[] late = new long[size];
    int row = 0;
    for (Slice slice : slices) {
      for (int end = row + slice.part().getRows(); row < end; row++) {
        late[row] = times[row] < slice.part().getWatermark() ? 1 : 0;
      }
    }
    return LongColumn.of(late);
  }

  @SuppressWarnings("ReferenceEquality") // The slices of a record share the one object.
  private Column join(int index, Type type) {
    StoredRows only = slices.get(0).record();
    if (only == slices.get(slices.size() - 1).record() && only.size() == size) {
      return only.column(index, type);
    }
    ColumnBuilder joined = ColumnBuilder.of(type, size);
    for (int next = 0; next < slices.size(); ) {
      Slice first = slices.get(next);
      while (next < slices.size() && slices.get(next).record() == first.record()) {
        next++;
      }
      Column column = first.record().column(index, type);
      int endRow = slices.get(next - 1).endRow();
      if (endRow - first.firstRow() == column.size()) {
        joined.append(column);
      } else {
        int[] rows = IntStream.range(first.firstRow(), endRow).toArray();
        joined.append(column, rows, rows.length);
      }
    }
    return joined.build();
  }
}
