package dev.strum.engine.stream.format;

import com.google.protobuf.ByteString;
import dev.strum.columns.Column;
import dev.strum.columns.Type;
import dev.strum.columns.codec.BatchCodec;
import dev.strum.proto.stream.Part;
import dev.strum.proto.stream.Rows;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One record's rows. Each column is decoded once, when it is first needed, on any thread. */
public final class StoredRows {
  /**
   * A part in its record.
   *
   * @param position where a reader stands just before it
   */
  public record Slice(StoredRows record, Part part, int firstRow, long position) {
    int endRow() {
      return firstRow + part.getRows();
    }
  }

  private final Rows rows;
  private final long arrivedMicros;
  private final List<Slice> slices = new ArrayList<>();
  private final @Nullable Column[] decoded;
  private int size;

  public StoredRows(Rows rows, long offset, long arrivedMicros) {
    this.rows = rows;
    this.arrivedMicros = arrivedMicros;
    decoded = new Column[rows.getColumnsCount()];
    for (Part part : rows.getPartsList()) {
      slices.add(new Slice(this, part, size, Records.position(offset, slices.size())));
      size += part.getRows();
    }
  }

  public List<Slice> slices() {
    return slices;
  }

  public long arrivedMicros() {
    return arrivedMicros;
  }

  public int size() {
    return size;
  }

  /** About the most heap that it comes to take. */
  public long weightBytes() {
    long bytes = rows.getSerializedSize() + 200L * (slices.size() + decoded.length);
    for (ByteString column : rows.getColumnsList()) {
      bytes += BatchCodec.shape(column.asReadOnlyByteBuffer()).decodedBytes();
    }
    return bytes;
  }

  /** NULL throughout if the column was added to the stream later. */
  Column column(int index, Type type) {
    return index < decoded.length ? column(index) : Column.ofNulls(type, size);
  }

  /** One of the columns that the record has. */
  public synchronized Column column(int index) {
    Column column = decoded[index];
    if (column == null) {
      column = Records.decode(rows.getColumns(index));
      decoded[index] = column;
    }
    return column;
  }
}
