package dev.strum.columns.codec;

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
 * batch   = version:u8 rows:i32 watermark:i64 columns:i32 column*
 * column  = layout:u8 hasNulls:u8 [a bit for each row] (longs | doubles | bytes)
 * longs   = see {@link PackedLongs}
 * doubles = see {@link PackedDoubles}
 * bytes   = longs (the length of each row) data
 * </pre>
 */
public final class BatchCodec {
  private static final int VERSION = 1;
  private static final byte LONGS = 0;
  private static final byte DOUBLES = 1;
  private static final byte BYTES = 2;
  private static final int BATCH_HEADER_BYTES = 1 + Integer.BYTES + Long.BYTES + Integer.BYTES;
  private static final int MAX_COLUMN_HEADER_BYTES = 4 + Long.BYTES;

  /** How large an encoded batch says that it is. */
  public record Shape(int rows, int columns) {}

  private BatchCodec() {}

  /** A new heap buffer, ready to be read. Its capacity is {@link #maxEncodedBytes}. */
  public static ByteBuffer encode(Batch batch) {
    ByteBuffer target = ByteBuffer.allocate(maxEncodedBytes(batch));
    encode(batch, target);
    return target.flip();
  }

  /** Appends a batch to a buffer, of either byte order, with {@link #maxEncodedBytes} left. */
  public static void encode(Batch batch, ByteBuffer target) {
    ByteBuffer out = target.slice().order(ByteOrder.LITTLE_ENDIAN);
    out.put((byte) VERSION).putInt(batch.size()).putLong(batch.watermark());
    out.putInt(batch.columns().size());
    batch.columns().forEach(column -> writeColumn(column, out));
    target.position(target.position() + out.position());
  }

  /** Room that is sure to hold a batch. */
  public static int maxEncodedBytes(Batch batch) {
    long bytes = BATCH_HEADER_BYTES;
    for (Column column : batch.columns()) {
      bytes += MAX_COLUMN_HEADER_BYTES + bitmapBytes(batch.size());
      bytes += (long) batch.size() * Long.BYTES;
      if (column instanceof BytesColumn text) {
        bytes += dataBytes(text);
      }
    }
    return Math.toIntExact(bytes);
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
    try {
      checkVersion(Byte.toUnsignedInt(in.get()));
      int rows = in.getInt();
      long watermark = in.getLong();
      int columnCount = in.getInt();
      require(rows >= 0 && columnCount >= 0, "a negative count");
      List<Column> columns = new ArrayList<>();
      while (columns.size() < columnCount) {
        // A row takes a byte or more, so a damaged count cannot ask for much memory.
        require(rows <= in.remaining(), "it is cut short");
        columns.add(readColumn(in, rows));
      }
      source.position(source.position() + in.position());
      return new Batch(columns, rows, watermark);
    } catch (BufferUnderflowException e) {
      throw damaged("it is cut short");
    }
  }

  /**
   * Reads only the start of the batch at a buffer's position, and fails as {@link #decode} does.
   */
  public static Shape shape(ByteBuffer source) {
    require(source.remaining() >= BATCH_HEADER_BYTES, "it is cut short");
    ByteBuffer in = source.slice().order(ByteOrder.LITTLE_ENDIAN);
    checkVersion(Byte.toUnsignedInt(in.get()));
    Shape shape = new Shape(in.getInt(), in.getInt(BATCH_HEADER_BYTES - Integer.BYTES));
    require(shape.rows >= 0 && shape.columns >= 0, "a negative count");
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

  private static void writeColumn(Column column, ByteBuffer out) {
    if (column instanceof LongColumn longs) {
      writeNulls(column, out.put(LONGS));
      PackedLongs.write(longs, out);
    } else if (column instanceof DoubleColumn doubles) {
      writeNulls(column, out.put(DOUBLES));
      PackedDoubles.write(doubles, out);
    } else {
      writeNulls(column, out.put(BYTES));
      writeBytes((BytesColumn) column, out);
    }
  }

  private static Column readColumn(ByteBuffer in, int rows) {
    byte layout = in.get();
    boolean[] nulls = in.get() == 0 ? null : readNulls(in, rows);
    return switch (layout) {
      case LONGS -> new LongColumn(PackedLongs.read(in, rows), rows, nulls);
      case DOUBLES -> new DoubleColumn(PackedDoubles.read(in, rows), rows, nulls);
      case BYTES -> readBytes(in, rows).withNulls(nulls);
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

  private static void writeBytes(BytesColumn column, ByteBuffer out) {
    int[] offsets = column.offsets();
    long[] lengths = new long[column.size()];
    for (int row = 0; row < lengths.length; row++) {
      lengths[row] = (long) offsets[row + 1] - offsets[row];
    }
    PackedLongs.write(LongColumn.of(lengths), out);
    out.put(column.data(), offsets[0], dataBytes(column));
  }

  private static BytesColumn readBytes(ByteBuffer in, int rows) {
    long[] lengths = PackedLongs.read(in, rows);
    int[] offsets = new int[rows + 1];
    int available = in.remaining();
    for (int row = 0; row < rows; row++) {
      require(lengths[row] >= 0 && lengths[row] <= available - offsets[row], "it is cut short");
      offsets[row + 1] = offsets[row] + (int) lengths[row];
    }
    byte[] data = new byte[offsets[rows]];
    in.get(data);
    return new BytesColumn(data, offsets, rows, null);
  }

  private static int dataBytes(BytesColumn column) {
    return column.offsets()[column.size()] - column.offsets()[0];
  }

  private static int bitmapBytes(int rows) {
    return (rows + 7) >>> 3;
  }

  private static void require(boolean sound, String fault) {
    if (!sound) {
      throw damaged(fault);
    }
  }

  private static IllegalArgumentException damaged(String fault) {
    return new IllegalArgumentException("damaged batch: " + fault);
  }
}
