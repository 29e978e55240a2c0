package dev.strum.engine.stream;

import dev.strum.columns.Batch;
import dev.strum.columns.text.BadRow;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntToLongFunction;
import java.util.stream.Stream;

/**
 * One sender's way into a stream. Its deliveries are stored in the order they are given, and one
 * thread gives them at a time.
 *
 * <p>Once a delivery has failed, so do those after it. To carry on, take a new producer with the
 * same id, on any node, and send again from the first delivery that has no receipt.
 */
public interface Producer {
  /**
   * Rows that arrive together, under one watermark.
   *
   * @param number rises with each delivery of a producer
   * @param rows any number, with the stream's stored columns. In a {@link Load}, their watermark is
   *     a time that no row of a later delivery precedes
   * @param badRows go to the stream's rejects
   */
  record Delivery(long number, Batch rows, List<BadRow> badRows, Origin origin) {
    /** Rows that were never text. */
    public Delivery(long number, Batch rows, List<BadRow> badRows) {
      this(number, rows, badRows, new Origin("delivery " + number, row -> row + 1L));
    }
  }

  /**
   * Messages of one row each. They share a number, but the watermark may move between any two.
   *
   * @param topics one for each row
   */
  record Messages(long number, Batch rows, List<String> topics, List<String> ignoredColumns) {}

  /**
   * Where a delivery came from.
   *
   * @param input what messages call it
   * @param lines the line on which each row stood
   * @param ignoredColumns the names that it had and the stream has not
   */
  record Origin(
      String input, IntToLongFunction lines, Optional<String> topic, List<String> ignoredColumns) {
    public Origin(String input, IntToLongFunction lines) {
      this(input, lines, Optional.empty(), List.of());
    }
  }

  /**
   * What became of a delivery.
   *
   * @param accepted the rows stored, late ones included
   * @param duplicates the rows that {@code 'dedup'} left out
   * @param errors the first {@link #MAX_ERRORS} of the rejected rows
   */
  record Receipt(long accepted, long late, long rejected, long duplicates, List<BadRow> errors) {
    public static final int MAX_ERRORS = 10;
    public static final Receipt EMPTY = new Receipt(0, 0, 0, 0, List.of());

    public Receipt plus(Receipt other) {
      return new Receipt(
          accepted + other.accepted,
          late + other.late,
          rejected + other.rejected,
          duplicates + other.duplicates,
          Stream.concat(errors.stream(), other.errors.stream()).limit(MAX_ERRORS).toList());
    }
  }

  /**
   * Completes once the rows are durable. The caller bounds how many deliveries are open. The rows
   * are checked and encoded on the calling thread.
   */
  CompletableFuture<Receipt> send(Delivery delivery);

  /**
   * Does what a delivery for each message would, at a fraction of the cost. If any row is bad, it
   * does nothing and gives nothing.
   */
  Optional<CompletableFuture<Receipt>> sendIfGood(Messages messages);
}
