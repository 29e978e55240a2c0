package dev.strum.node.backup;

import com.google.protobuf.ByteString;
import dev.strum.engine.query.RestoreMark;
import dev.strum.engine.session.Engine;
import dev.strum.log.LogId;
import dev.strum.log.NoSuchLogException;
import dev.strum.log.replication.Custody.Extent;
import dev.strum.log.replication.ReplicatedLogs;
import dev.strum.node.door.BusyException;
import dev.strum.proto.api.BackupPiece;
import dev.strum.pubsub.broker.RingBroker;
import dev.strum.ring.Async;
import dev.strum.ring.catalog.Entry;
import dev.strum.ring.site.Site;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;

/** A node's way to back its ring up, and to restore it. Any thread that may block can call. */
public record Backups(
    long ringId, Site site, ReplicatedLogs logs, Engine engine, RingBroker broker) {

  /** Hands over a backup's pieces in order. A taker that throws ends it. */
  public void backUp(Consumer<BackupPiece> taker) {
    if (Async.await(new RestoreMark(site.catalog()).isUnfinished())) {
      throw new BusyException("this ring has yet to be wholly restored");
    }
    long id = ThreadLocalRandom.current().nextLong();
    try (Holds holds = new Holds(logs.custody(), id)) {
      Cut cut = Cut.take(site.catalog(), holds);
      Consumer<BackupPiece.Builder> pieces =
          piece -> {
            holds.renewIfDue();
            taker.accept(piece.build());
          };
      pieces.accept(BackupPiece.newBuilder().setHeader(header(id, cut)));
      cut.entries().forEach(entry -> pieces.accept(piece(entry)));
      cut.logs()
          .forEach(
              (log, extent) -> {
                copy(log, extent, pieces);
                holds.release(log);
              });
      pieces.accept(BackupPiece.newBuilder().setEnd(true));
    } catch (NoSuchLogException dropped) {
      throw new BusyException("something was dropped while it was being copied");
    }
  }

  public Restore restore() {
    return new Restore(this);
  }

  private BackupPiece.Header.Builder header(long id, Cut cut) {
    return BackupPiece.Header.newBuilder()
        .setId(id)
        .setRingId(ringId)
        .setTakenMicros(site.nowMicros().getAsLong())
        .setStreams((int) cut.count(Subject.STREAM))
        .setQueries((int) cut.count(Subject.QUERY));
  }

  private static BackupPiece.Builder piece(Entry entry) {
    return BackupPiece.newBuilder()
        .setEntry(
            BackupPiece.Entry.newBuilder()
                .setNamespace(entry.key().namespace())
                .setName(entry.key().name())
                .setValue(entry.value())
                .setRevision(entry.revision()));
  }

  private void copy(LogId log, Extent extent, Consumer<BackupPiece.Builder> pieces) {
    long next = extent.start();
    do {
      List<ByteString> page =
          next == extent.end()
              ? List.of()
              : Async.await(logs.custody().read(log, next, extent.end()));
      var records = BackupPiece.Records.newBuilder().setLog(log.toString()).setFirstOffset(next);
      pieces.accept(BackupPiece.newBuilder().setRecords(records.addAllRecords(page)));
      next += page.size();
    } while (next < extent.end());
  }
}
