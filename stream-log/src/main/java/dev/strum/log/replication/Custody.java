package dev.strum.log.replication;

import com.google.protobuf.ByteString;
import dev.strum.log.LogId;
import dev.strum.log.Logs;
import dev.strum.proto.CustodyAnswer;
import dev.strum.proto.CustodyRequest;
import dev.strum.proto.Messages;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;

/**
 * Copies logs out of a ring and into another, whatever their kind, with each record at its offset.
 * Any thread may call. Futures fail as those of {@link Logs#ask} do, or with an {@link
 * UncheckedIOException} that says why a request is refused.
 */
public final class Custody {
  /** How long a hold lasts unless it is renewed. It also ends with its primary's term. */
  public static final Duration LEASE = Duration.ofMinutes(1);

  /** The offsets of a log's records, all durable, at some moment during a call. */
  public record Extent(long start, long end) {}

  private final BiFunction<LogId, ByteString, CompletableFuture<ByteString>> custodians;

  Custody(BiFunction<LogId, ByteString, CompletableFuture<ByteString>> custodians) {
    this.custodians = custodians;
  }

  /**
   * Puts off all trimming of a log, or goes on doing so.
   *
   * @param pause how long the requests to its steward are to wait. It replaces an earlier pause
   */
  public CompletableFuture<Extent> hold(LogId log, long holder, Duration pause) {
    var hold = CustodyRequest.Hold.newBuilder().setHolder(holder).setPauseMillis(pause.toMillis());
    return ask(log, CustodyRequest.newBuilder().setHold(hold))
        .thenApply(answer -> new Extent(answer.getStart(), answer.getEnd()));
  }

  /** Ends a hold, and any pause. */
  public CompletableFuture<?> release(LogId log, long holder) {
    return ask(log, CustodyRequest.newBuilder().setRelease(holder));
  }

  /** The first MiB or so of the records from one offset up to another, within an extent. */
  public CompletableFuture<List<ByteString>> read(LogId log, long from, long to) {
    var read = CustodyRequest.Read.newBuilder().setFrom(from).setTo(to);
    return ask(log, CustodyRequest.newBuilder().setRead(read))
        .thenApply(CustodyAnswer::getRecordsList);
  }

  /**
   * Adds records to a log that no steward has served, and completes once they are durable. Those
   * that it has already are passed over. The first may have any offset.
   */
  public CompletableFuture<?> fill(LogId log, long firstOffset, List<ByteString> records) {
    var fill = CustodyRequest.Fill.newBuilder().setFirstOffset(firstOffset).addAllRecords(records);
    return ask(log, CustodyRequest.newBuilder().setFill(fill));
  }

  private CompletableFuture<CustodyAnswer> ask(LogId log, CustodyRequest.Builder request) {
    return custodians
        .apply(log, request.build().toByteString())
        .thenApply(
            bytes -> {
              CustodyAnswer answer = Messages.parseSharing(CustodyAnswer.parser(), bytes);
              if (answer.hasRefusal()) {
                throw new UncheckedIOException(
                    new IOException("the log " + log + " " + answer.getRefusal()));
              }
              return answer;
            });
  }
}
