package dev.strum.engine.stream;

import dev.strum.engine.connector.Connector;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Table;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;

/**
 * The streams of a ring, as one node sees them. Any thread may call. Futures complete on any
 * thread, and what depends on them must not block. They ride out a failover, and fail after a
 * bounded time, or with a {@link dev.strum.columns.UserException} if the fault is the user's.
 *
 * <p>A {@link Table} that was fetched before columns were added goes on working.
 */
public interface Streams {
  /** Makes a stream and its rejects, and gives it with its id. Names ignore case. */
  CompletableFuture<Table> create(Table declared);

  /** Finds a stream, or the rejects of one. */
  CompletableFuture<Optional<Table>> find(String name);

  /** All streams but the rejects, by name. */
  CompletableFuture<List<Table>> list();

  /** Adds stored columns after the others, or changes options. The change may be tried twice. */
  CompletableFuture<Table> alter(String name, UnaryOperator<Table> change);

  /** Frees a stream and its rejects, if they are still there. Their readers fail. */
  CompletableFuture<Void> drop(Table stream);

  /**
   * The stream NAME_rejects, whose stored columns are the strings {@code text} and {@code reason}.
   */
  Table rejectsOf(Table stream);

  /** Raises the watermark. {@link dev.strum.columns.Watermarks#END} ends the stream. */
  CompletableFuture<Void> advance(Table stream, long watermark);

  /** Where each partition's oldest row is. */
  CompletableFuture<List<Position>> oldest(Table stream);

  /** Where each partition's next committed row will be, after all that were acknowledged. */
  CompletableFuture<List<Position>> newest(Table stream);

  /** Follows one partition, giving the scan's columns. It waits out any outage. */
  PartitionSource follow(Plan.Scan scan, int partition, Position from, Reading reading);

  /** Keeps retention from taking a reader's rows, from these positions on. None means no more. */
  CompletableFuture<Void> pin(Table stream, String reader, List<Position> positions);

  /** Sends rows as a client. The same id and numbers store nothing twice, from any node. */
  Producer producer(Table stream, String producerId);

  /** Writes a query's rows, which count only once they are committed. */
  Transactions transactions(Table stream, String writer);

  /**
   * Streams as a table's connector, for statements that run in one session. It reads the committed
   * rows as of now, as a file that has no late ones, and writes rows as one load.
   */
  Connector snapshots();
}
