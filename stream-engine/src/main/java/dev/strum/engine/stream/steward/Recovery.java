package dev.strum.engine.stream.steward;

import com.google.protobuf.ByteString;
import dev.strum.engine.plan.Table;
import dev.strum.engine.stream.format.Records;
import dev.strum.engine.stream.format.Run;
import dev.strum.engine.stream.format.StoredRows;
import dev.strum.log.Primary;
import dev.strum.proto.Messages;
import dev.strum.proto.stream.Entry;
import dev.strum.proto.stream.Summary;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.LongSupplier;
import java.util.function.ObjLongConsumer;

/** Rebuilds a partition's ledger at the start of a term, a bounded step at a time. */
final class Recovery {
  private static final int STEP_BYTES = 256 << 10;

  private final Primary log;
  private final Executor host;

  Recovery(Primary log, Executor host) {
    this.log = log;
    this.host = host;
  }

  CompletableFuture<Ledger> recover(Table stream, LongSupplier clock) {
    if (log.end() == 0) {
      return replay(new Ledger(log, clock, stream, Summary.getDefaultInstance()), 0, 0);
    }
    return read(log.end() - 1)
        .thenCompose(last -> read(last.getLatestSummary()))
        .thenCompose(
            first -> {
              long from = first.getLatestSummary();
              Summary summary = Messages.parse(Summary.parser(), first.getSummary());
              long dedupFrom = summary.hasDedupFrom() ? summary.getDedupFrom() : from;
              return replay(
                  new Ledger(log, clock, stream, summary),
                  from,
                  Math.max(dedupFrom, summary.getKept()));
            });
  }

  private CompletableFuture<Ledger> replay(Ledger ledger, long from, long dedupFrom) {
    ledger.rememberRowsFrom(dedupFrom);
    if (log.start() < ledger.kept()) {
      log.trim(ledger.kept());
    }
    return scan(from, ledger::replay)
        .thenCompose(
            replayed ->
                ledger
                    .duplicates()
                    .map(memory -> scan(dedupFrom, (entry, at) -> remember(memory, entry, at)))
                    .orElseGet(() -> CompletableFuture.completedFuture(null)))
        .thenApply(remembered -> ledger);
  }

  private static void remember(Duplicates memory, Entry entry, long offset) {
    if (entry.hasRows() && !entry.getRows().hasTransaction()) {
      memory.admit(new Run(new StoredRows(entry.getRows(), offset, entry.getArrived()).slices()));
      memory.stored(offset, entry.getRows().getSerializedSize());
    }
  }

  private CompletableFuture<Entry> read(long offset) {
    return log.read(offset, 1).thenApply(records -> Records.entry(records.get(0)));
  }

  private CompletableFuture<Void> scan(long from, ObjLongConsumer<Entry> action) {
    if (from == log.end()) {
      return CompletableFuture.completedFuture(null);
    }
    return log.read(from, STEP_BYTES)
        .thenComposeAsync(
            records -> {
              long offset = from;
              for (ByteString record : records) {
                action.accept(Records.entry(record), offset++);
              }
              return scan(offset, action);
            },
            host);
  }
}
