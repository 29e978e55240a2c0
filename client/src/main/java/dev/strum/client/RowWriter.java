package dev.strum.client;

import dev.strum.columns.Batch;
import dev.strum.columns.ColumnBuilder;
import dev.strum.columns.Schema;
import dev.strum.columns.UserException;
import dev.strum.columns.Values;
import dev.strum.columns.codec.BatchCodec;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Producer} of single rows. A row goes at once if all before it are durable, and were sent
 * 5 ms ago or more. Otherwise it waits for that, or for a full batch, so a fast sender gets large
 * batches and a slow one no delay. Any thread may call.
 */
public final class RowWriter implements AutoCloseable {
  /** Each batch costs the ring a sync on three disks, which is as much as thousands of rows do. */
  private static final long SPACING_MILLIS = 5;

  private static final int FULL_BATCH_BYTES = 1 << 20;
  private static final int ROWS_PER_WEIGHING = 128;

  private final Producer producer;
  private final Schema.Field[] fields;
  private final ColumnBuilder[] builders;

  /** A row is checked whole before any of it is added. */
  private final @Nullable Object[] fitted;

  private int rows;

  /** Those of the last batch, which the next is likely to match. */
  private int lastRows;

  private int unansweredBatches;
  private @Nullable RuntimeException failure;

  RowWriter(Producer producer) {
    this.producer = producer;
    fields = producer.stream().columns().fields().toArray(Schema.Field[]::new);
    builders = new ColumnBuilder[fields.length];
    fitted = new Object[fields.length];
  }

  /**
   * Takes a row, after waiting if the ring is far behind. It is durable by the next {@link #flush}.
   *
   * @param values one for each of the {@link StreamInfo#columns}. A time with a zone is stored in
   *     UTC; an ARRAY or a ROW is a {@link List}, and a MAP a {@link java.util.Map}
   * @throws UserException if they do not fit. The writer then goes on without this row
   */
  public synchronized void write(@Nullable Object... values) {
    Waits.rethrow(failure);
    if (values.length != fields.length) {
      throw new UserException(
          UserException.Category.BAD_ROW,
          "a row of %s has %s, and not %d values"
              .formatted(producer.stream().name(), producer.stream().columns(), values.length));
    }
    for (int i = 0; i < values.length; i++) {
      fitted[i] = JavaValues.fit(values[i], fields[i].type(), fields[i].name());
    }
    if (rows++ == 0) {
      int capacity = unansweredBatches == 0 ? 1 : lastRows;
      Arrays.setAll(builders, i -> ColumnBuilder.of(fields[i].type(), capacity));
    }
    for (int i = 0; i < values.length; i++) {
      Values.append(builders[i], fields[i].type(), fitted[i]);
    }
    if (unansweredBatches == 0 || isFull()) {
      send();
    }
  }

  /** Waits until all rows so far are durable, and gives the sum of their receipts. */
  public Receipt flush() {
    send();
    return producer.flush();
  }

  /** Waits until all rows are durable. */
  @Override
  public void close() {
    try (producer) {
      send();
    }
  }

  private boolean isFull() {
    return rows % ROWS_PER_WEIGHING == 0 && BatchCodec.maxEncodedBytes(batch()) >= FULL_BATCH_BYTES;
  }

  private Batch batch() {
    return new Batch(Arrays.stream(builders).map(ColumnBuilder::build).toList(), rows);
  }

  private synchronized void send() {
    Waits.rethrow(failure);
    if (rows > 0) {
      Batch batch = batch();
      lastRows = rows;
      rows = 0;
      try {
        var spaced =
            new CompletableFuture<@Nullable Void>()
                .completeOnTimeout(null, SPACING_MILLIS, TimeUnit.MILLISECONDS);
        var unused = producer.send(batch).runAfterBothAsync(spaced, this::onReceipt);
        unansweredBatches++;
      } catch (RuntimeException lost) {
        failure = lost;
        throw lost;
      }
    }
  }

  /** A failure here is kept for the next call. */
  private synchronized void onReceipt() {
    if (--unansweredBatches == 0) {
      send();
    }
  }
}
