package dev.strum.columns.codec;

import static dev.strum.columns.codec.Packed.damaged;
import static dev.strum.columns.codec.Packed.require;

import dev.strum.columns.Batch;
import dev.strum.columns.BytesColumn;
import dev.strum.columns.Column;
import dev.strum.columns.DoubleColumn;
import dev.strum.columns.LongColumn;
import dev.strum.columns.UserException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/**
 * Turns a batch into bytes and back, exactly but for the arbitrary values in NULL rows' slots. The
 * bytes name each column's layout, so decoding needs no schema. Numbers are little-endian.
 *
 * <pre>
 * batch  = version:u8 rows:i32 columns:i32 textBytes:i32 watermark:i64 column*
 * column = layout:u8 hasNulls:u8 [a bit for each row] values
 * values = see {@link PackedLongs}, {@link PackedDoubles}, {@link PackedBytes} and {@link Dictionary}
 * </pre>
 */
public final class BatchCodec {
  private static final int VERSION = 1;
  private static final int BATCH_HEADER_BYTES = 1 + 3 * Integer.BYTES + Long.BYTES;
  private static final int MAX_COLUMN_HEADER_BYTES = 3 + Scale.BYTES;

  /**
   * How large an encoded batch says that it is.
   *
   * @param textBytes the lengths of all its strings, together
   */
  public record Shape(int rows, int columns, int textBytes) {
    /** About the heap that its columns take once they are read. */
    public long decodedBytes() {
      return (long) rows * columns * Long.BYTES + textBytes;
    }
  }

  private BatchCodec() {}

  /** A new heap buffer, ready to be read, with no room to spare. */
  public static ByteBuffer encode(Batch batch) {
    List<Packed> packed = new ArrayList<>(batch.columns().size());
    long bytes = BATCH_HEADER_BYTES;
    for (Column column : batch.columns()) {
      Packed values = pack(column);
      packed.add(values);
      bytes += 2 + (column.nulls() == null ? 0 : bitmapBytes(batch.size())) + values.bytes();
    }
    ByteBuffer out = ByteBuffer.allocate(Math.toIntExact(bytes)).order(ByteOrder.LITTLE_ENDIAN);
    out.put((byte) VERSION).putInt(batch.size()).putInt(packed.size());
    out.putInt(Math.toIntExact(textBytes(batch.columns()))).putLong(batch.watermark());
    for (int i = 0; i < packed.size(); i++) {
      writeNulls(batch.column(i), out.put(packed.get(i).layout()));
      packed.get(i).writeTo(out);
    }
    return out.flip();
  }

  /** The most that a batch can take, if none of it packs. */
  public static int maxEncodedBytes(Batch batch) {
    long columnBytes =
        MAX_COLUMN_HEADER_BYTES + bitmapBytes(batch.size()) + (long) batch.size() * Long.BYTES;
    return Math.toIntExact(
        BATCH_HEADER_BYTES + batch.columns().size() * columnBytes + textBytes(batch.columns()));
  }

  /**
   * Reads the batch at a buffer's position and moves past it. The batch shares nothing with the
   * buffer.
   *
   * @throws UserException if a newer version of Strum wrote it
   * @throws IllegalArgumentException if the bytes are cut short or are no batch. There is no
   *     checksum: guarding the values themselves is for whoever stores or sends them
   */
  public static Batch decode(ByteBuffer source) {
    ByteBuffer in = source.slice().order(ByteOrder.LITTLE_ENDIAN);
    Shape shape = readShape(in);
    long watermark = in.getLong();
    List<Column> columns = new ArrayList<>();
    try {
      while (columns.size() < shape.columns) {
        // A row takes a byte or more, so a damaged count cannot ask for much memory.
        require(shape.rows <= in.remaining(), "it is cut short");
        columns.add(readColumn(in, shape.rows));
      }
    } catch (BufferUnderflowException e) {
      throw damaged("it is cut short");
    }
    require(textBytes(columns) == shape.textBytes, "its text is not as long as it says");
    source.position(source.position() + in.position());
    return new Batch(columns, shape.rows, watermark);
  }

  /**
   * Reads only the start of the batch at a buffer's position, and fails as {@link #decode} does.
   */
  public static Shape shape(ByteBuffer source) {
    return readShape(source.slice().order(ByteOrder.LITTLE_ENDIAN));
  }

  private static Shape readShape(ByteBuffer in) {
    require(in.remaining() >= BATCH_HEADER_BYTES, "it is cut short");
    checkVersion(Byte.toUnsignedInt(in.get()));
    Shape shape = new Shape(in.getInt(), in.getInt(), in.getInt());
    require(shape.rows >= 0 && shape.columns >= 0 && shape.textBytes >= 0, "a negative count");
    return shape;
  }

  private static void checkVersion(int version) {
    if (version > VERSION) {
      throw new UserException(
          UserException.Category.UNSUPPORTED,
          "this batch has format version %d, and this Strum reads up to %d: upgrade Strum"
              .formatted(version, VERSION));
    }
    require(version == VERSION, "no version");
  }

  private static Packed pack(Column column) {
    if (column instanceof BytesColumn text) {
      return Dictionary.of(text).orElseGet(() -> PackedBytes.of(text));
    }
    return column instanceof LongColumn longs
        ? PackedLongs.of(longs)
        : PackedDoubles.of((DoubleColumn) column);
  }

  private static Column readColumn(ByteBuffer in, int rows) {
    byte layout = in.get();
    boolean[] nulls = in.get() == 0 ? null : readNulls(in, rows);
    return switch (layout) {
      case Packed.LONGS -> new LongColumn(PackedLongs.read(in, rows), rows, nulls);
      case Packed.DOUBLES -> new DoubleColumn(PackedDoubles.read(in, rows), rows, nulls);
      case Packed.BYTES -> PackedBytes.read(in, rows).withNulls(nulls);
      case Packed.DICTIONARY -> Dictionary.read(in, rows).withNulls(nulls);
      default -> throw damaged("layout " + layout);
    };
  }

  private static void writeNulls(Column column, ByteBuffer out) {
    boolean[] nulls = column.nulls();
    out.put((byte) (nulls == null ? 0 : 1));
    if (nulls != null) {
      byte[] bitmap = new byte[bitmapBytes(column.size())];
      for (int row = 0; row < column.size(); row++) {
        bitmap[row >>> 3] |= (byte) ((nulls[row] ? 1 : 0) << (row & 7));
      }
      out.put(bitmap);
    }
  }

  private static boolean[] readNulls(ByteBuffer in, int rows) {
    byte[] bitmap = new byte[bitmapBytes(rows)];
    in.get(bitmap);
    boolean[] nulls = new boolean[rows];
    for (int row = 0; row < rows; row++) {
      nulls[row] = ((bitmap[row >>> 3] >> (row & 7)) & 1) != 0;
    }
    return nulls;
  }

  private static long textBytes(List<Column> columns) {
    long bytes = 0;
    for (Column column : columns) {
      bytes += column instanceof BytesColumn text ? text.dataBytes() : 0;
    }
    return bytes;
  }

  private static int bitmapBytes(int rows) {
    return (rows + 7) >>> 3;
  }
}
