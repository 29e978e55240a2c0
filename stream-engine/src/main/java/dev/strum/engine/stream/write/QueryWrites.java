package dev.strum.engine.stream.write;

import dev.strum.columns.Watermarks;
import dev.strum.engine.plan.Table;
import dev.strum.engine.stream.Transactions;
import dev.strum.engine.stream.access.Partitions;
import dev.strum.engine.stream.format.Records;
import dev.strum.proto.stream.Request;
import dev.strum.proto.stream.Settlement;
import dev.strum.proto.stream.Transaction;
import dev.strum.ring.site.Site;
import java.util.concurrent.CompletableFuture;

/** One query's writes to one stream. */
public final class QueryWrites implements Transactions {
  private final Site site;
  private final Partitions partitions;
  private final Table stream;
  private final String writer;
  private final boolean timed;

  public QueryWrites(Site site, Partitions partitions, Table stream, String writer, boolean timed) {
    this.site = site;
    this.partitions = partitions;
    this.stream = stream;
    this.writer = writer;
    this.timed = timed && stream.eventTime().isPresent();
  }

  @Override
  public CompletableFuture<Void> settle(long epoch, long checkpoint, long watermark) {
    boolean counts = timed || watermark == Watermarks.END;
    Settlement.Builder settlement =
        Settlement.newBuilder()
            .setTransaction(inEpoch(epoch).setCheckpoint(checkpoint))
            .setWatermark(counts ? watermark : Watermarks.NONE)
            .setTimed(timed);
    return partitions.tellAll(stream, Request.newBuilder().setSettle(settlement).build());
  }

  @Override
  public Writer open(long epoch, int task, Runnable wake) {
    return new TaskWriter(site, partitions, stream, inEpoch(epoch).build(), task, wake);
  }

  @Override
  public CompletableFuture<Void> release() {
    return settle(Records.RELEASED_EPOCH, 0, Watermarks.NONE);
  }

  private Transaction.Builder inEpoch(long epoch) {
    return Transaction.newBuilder().setWriter(writer).setEpoch(epoch);
  }
}
