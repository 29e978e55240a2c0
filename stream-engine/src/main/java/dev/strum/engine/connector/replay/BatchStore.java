package dev.strum.engine.connector.replay;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.strum.columns.Batch;
import dev.strum.columns.codec.BatchCodec;
import dev.strum.engine.connector.FileErrors;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Encoded batches: on the heap while the budget lasts, and then in a temporary file. Only its owner
 * can read that file, and it is unlinked as it is opened, so not even a killed process leaves it
 * behind. Any thread may call any method.
 */
final class BatchStore implements AutoCloseable {
  private final ReplayBudget budget;
  private final int timeColumn;
  private final boolean isPositioned;
  private final AtomicLong fileBytes = new AtomicLong();
  private @Nullable FileChannel file;
  private int heapBytes;
  private boolean closed;

  BatchStore(ReplayBudget budget, int timeColumn, boolean isPositioned) {
    this.isPositioned = isPositioned;
    this.budget = budget;
    this.timeColumn = timeColumn;
  }

  /** Stores a batch of one row or more, none with a NULL time. */
  StoredBatch put(Batch batch) {
    long[] times = batch.longs(timeColumn);
    long least = Long.MAX_VALUE;
    long greatest = Long.MIN_VALUE;
    for (int row = 0; row < batch.size(); row++) {
      least = Math.min(least, times[row]);
      greatest = Math.max(greatest, times[row]);
    }
    ByteBuffer bytes = BatchCodec.encode(batch);
    long weightBytes =
        BatchCodec.maxEncodedBytes(batch) + (long) batch.size() * RadixSort.SCRATCH_BYTES_PER_ROW;
    Supplier<Batch> contents = reserveHeap(bytes.remaining()) ? keep(bytes) : spill(bytes);
    return new StoredBatch(
        least, position(batch, least), greatest, batch.size(), weightBytes, contents);
  }

  private long position(Batch batch, long time) {
    if (!isPositioned) {
      return 0;
    }
    long[] times = batch.longs(timeColumn);
    long[] positions = batch.longs(timeColumn + 1);
    long least = Long.MAX_VALUE;
    for (int row = 0; row < batch.size(); row++) {
      least = times[row] == time ? Math.min(least, positions[row]) : least;
    }
    return least;
  }

  @Override
  public synchronized void close() {
    closed = true;
    budget.memory().release(heapBytes);
    heapBytes = 0;
    try {
      if (file != null) {
        file.close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private synchronized boolean reserveHeap(int bytes) {
    boolean reserved = !closed && budget.memory().tryAcquire(bytes);
    heapBytes += reserved ? bytes : 0;
    return reserved;
  }

  private static Supplier<Batch> keep(ByteBuffer bytes) {
    return () -> BatchCodec.decode(bytes.duplicate());
  }

  private Supplier<Batch> spill(ByteBuffer bytes) {
    int length = bytes.remaining();
    long offset = fileBytes.getAndAdd(length);
    try {
      FileChannel channel = file();
      while (bytes.hasRemaining()) {
        channel.write(bytes, offset + bytes.position());
      }
      return () -> read(channel, offset, length);
    } catch (IOException e) {
      throw FileErrors.of(
          "cannot write a temporary file in " + budget.spillFolder(),
          e,
          "putting a large input in time order needs room there, so free some or set TMPDIR");
    }
  }

  private static Batch read(FileChannel channel, long offset, int length) {
    ByteBuffer bytes = ByteBuffer.allocate(length);
    try {
      while (bytes.hasRemaining()) {
        if (channel.read(bytes, offset + bytes.position()) < 0) {
          throw new EOFException("the temporary file is cut short");
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return BatchCodec.decode(bytes.flip());
  }

  private synchronized FileChannel file() throws IOException {
    if (closed) {
      throw new IllegalStateException("the store is closed");
    }
    if (file == null) {
      Path path = Files.createTempFile(budget.spillFolder(), "strum-", ".batches");
      file = FileChannel.open(path, READ, WRITE, DELETE_ON_CLOSE);
    }
    return file;
  }
}
