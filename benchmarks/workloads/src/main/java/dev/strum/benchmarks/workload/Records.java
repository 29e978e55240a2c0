package dev.strum.benchmarks.workload;

import java.nio.ByteBuffer;

/** Readings as a message broker carries them: fixed-width binary rows, one or more to a record. */
public final class Records {
  /** The topic that a peer's query reads. */
  public static final String READINGS = "readings";

  /** The topic that it writes, as lines of CSV. */
  public static final String RESULTS = "results";

  private static final int ROW_BYTES = Integer.BYTES + Long.BYTES + 2 * Double.BYTES;

  /** Takes the rows of a record. */
  public interface Reader {
    void row(int sensor, long millis, double temp, double hum);
  }

  private Records() {}

  /** A block's rows from one index up to another, each dated this much later. */
  public static byte[] encode(Block block, int from, int to, long laterMillis) {
    ByteBuffer record = ByteBuffer.allocate((to - from) * ROW_BYTES);
    for (int row = from; row < to; row++) {
      record.putInt(block.sensors[row]).putLong(block.millis[row] + laterMillis);
      record.putDouble(block.temps[row]).putDouble(block.hums[row]);
    }
    return record.array();
  }

  public static void decode(byte[] record, Reader reader) {
    ByteBuffer rows = ByteBuffer.wrap(record);
    while (rows.hasRemaining()) {
      reader.row(rows.getInt(), rows.getLong(), rows.getDouble(), rows.getDouble());
    }
  }
}
