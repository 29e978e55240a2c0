package dev.strum.engine.stream.write;

import com.google.protobuf.ByteString;
import dev.strum.columns.Batch;
import dev.strum.columns.codec.BatchCodec;
import dev.strum.engine.stream.format.Records;
import dev.strum.proto.stream.Outcome;
import dev.strum.proto.stream.Part;
import dev.strum.proto.stream.Rows;
import dev.strum.proto.stream.Transaction;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * A part on its way to a partition. A large one is encoded by its sender's thread, and a small one
 * waits to share a record with its neighbours.
 */
final class Piece {
  private static final int MAX_SHARING_ROWS = 256;
  private static final int MAX_SHARING_BYTES = 32 << 10;

  /** The first failure among the pieces of one sender, after which no more of them are sent. */
  static final class Fuse {
    private final AtomicReference<Throwable> failure = new AtomicReference<>();

    void blow(Throwable cause) {
      failure.compareAndSet(null, cause);
    }

    Optional<Throwable> failure() {
      return Optional.ofNullable(failure.get());
    }
  }

  final Part.Builder part;
  final Fuse fuse;
  final CompletableFuture<Outcome> outcome = new CompletableFuture<>();

  /** The most that it adds to a request. */
  final int bytes;

  private final Optional<Transaction> transaction;
  private final @Nullable Batch unencoded;
  private final List<ByteString> columns;

  Piece(Part.Builder part, Batch rows, Optional<Transaction> transaction, Fuse fuse) {
    this.part = part;
    this.transaction = transaction;
    this.fuse = fuse;
    int mostBytes = BatchCodec.maxEncodedBytes(rows);
    boolean small = rows.size() <= MAX_SHARING_ROWS && mostBytes <= MAX_SHARING_BYTES;
    unencoded = small ? rows : null;
    columns = small ? List.of() : Records.encode(rows);
    bytes =
        part.build().getSerializedSize()
            + (small ? 2 * mostBytes : columns.stream().mapToInt(ByteString::size).sum());
  }

  /** The record of one piece, or of several that can share it. */
  static Rows toRecord(List<Piece> pieces) {
    Piece first = pieces.get(0);
    Rows.Builder record = Rows.newBuilder();
    if (first.unencoded == null) {
      record.addAllColumns(first.columns);
    } else {
      List<Batch> batches = pieces.stream().map(piece -> piece.unencoded).toList();
      record.addAllColumns(Records.encode(Batch.concatenate(batches)));
    }
    first.transaction.ifPresent(record::setTransaction);
    pieces.forEach(piece -> record.addParts(piece.part));
    return record.build();
  }

  boolean canShareWith(Piece other) {
    return unencoded != null
        && other.unencoded != null
        && unencoded.columns().size() == other.unencoded.columns().size()
        && transaction.equals(other.transaction);
  }
}
