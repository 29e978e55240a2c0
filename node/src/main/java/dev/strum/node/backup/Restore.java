package dev.strum.node.backup;

import dev.strum.columns.UserException;
import dev.strum.engine.query.RestoreMark;
import dev.strum.log.LogId;
import dev.strum.proto.RestoreRecord;
import dev.strum.proto.RestoreRecord.Stage;
import dev.strum.proto.api.BackupPiece;
import dev.strum.ring.Async;
import dev.strum.ring.catalog.Catalog;
import dev.strum.ring.catalog.Entry;
import dev.strum.ring.catalog.Key;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One try at giving a backup to this ring. It checks the names, fills the logs, and only then
 * writes the entries that make them seen. Each step may be repeated, so a later try begins again at
 * the first piece. One thread at a time uses it, and may be blocked.
 */
public final class Restore {
  private final Backups ring;
  private final Catalog catalog;
  private final RestoreMark mark;
  private final List<Entry> entries = new ArrayList<>();
  private final Map<LogId, Long> logEnds = new HashMap<>();
  private BackupPiece.KindCase last = BackupPiece.KindCase.KIND_NOT_SET;
  private long backup;
  private Stage stage = Stage.FILLING;
  private boolean hasBegun;

  Restore(Backups ring) {
    this.ring = ring;
    catalog = ring.site().catalog();
    mark = new RestoreMark(catalog);
  }

  /** Takes the next piece. After a failure it must be given no more. */
  public void take(BackupPiece piece) {
    if (!mayFollow(piece.getKindCase())) {
      throw refusal("the backup's pieces are out of order, or a newer Strum made them");
    }
    last = piece.getKindCase();
    switch (last) {
      case HEADER -> admit(piece.getHeader());
      case ENTRY -> admit(piece.getEntry());
      case RECORDS -> fill(piece.getRecords());
      case END, KIND_NOT_SET -> finish();
    }
  }

  private boolean mayFollow(BackupPiece.KindCase next) {
    return switch (last) {
      case KIND_NOT_SET -> next == BackupPiece.KindCase.HEADER;
      case HEADER -> next.getNumber() > last.getNumber();
      case ENTRY, RECORDS -> next.getNumber() >= last.getNumber();
      case END -> false;
    };
  }

  /** Logs keep their names, which a ring may not use twice. */
  private void admit(BackupPiece.Header header) {
    if (header.getRingId() == ring.ringId()) {
      throw refusal("the backup is of this very ring; restore it into a new one");
    }
    backup = header.getId();
    Async.await(mark.find()).ifPresent(this::follow);
    if (stage == Stage.DONE) {
      throw refusal("this ring has been restored from this backup already");
    }
  }

  private void admit(BackupPiece.Entry stored) {
    Key key = new Key(stored.getNamespace(), stored.getName());
    Entry entry = new Entry(key, stored.getValue(), stored.getRevision(), ring.site().self().id());
    if (stage == Stage.FILLING && Async.await(catalog.get(key)).isPresent()) {
      throw taken(entry);
    }
    entries.add(entry);
  }

  private void fill(BackupPiece.Records records) {
    if (!hasBegun) {
      hasBegun = true;
      advance(Stage.FILLING);
    }
    LogId log = LogId.parse(records.getLog());
    boolean isNew = logEnds.put(log, records.getFirstOffset() + records.getRecordsCount()) == null;
    if (stage == Stage.FILLING) {
      if (isNew) {
        Async.await(ring.logs().create(log));
      }
      Async.await(
          ring.logs().custody().fill(log, records.getFirstOffset(), records.getRecordsList()));
    }
  }

  private void finish() {
    advance(Stage.NAMING);
    for (Entry entry : new Resettlement(ring.site().self().id(), logEnds).of(entries)) {
      boolean isMarked = Subject.of(entry).filter(subject -> subject.isMarked(entry)).isPresent();
      if (!Async.await(catalog.adopt(entry, isMarked)).applied() && !isNamedAlready(entry)) {
        throw taken(entry);
      }
      if (Subject.of(entry).equals(Optional.of(Subject.TOPICS))) {
        Async.await(ring.broker().announce(entry.key().name()));
      }
    }
    Async.await(ring.engine().takeUpRestored());
    advance(Stage.DONE);
  }

  /** Whether what has an entry's name is what an earlier try put there, and not a newcomer. */
  private boolean isNamedAlready(Entry entry) {
    Entry found = Async.await(catalog.get(entry.key())).orElse(entry);
    return Subject.of(entry)
        .map(subject -> subject.logs(found).stream().allMatch(subject.logs(entry)::contains))
        .orElse(true);
  }

  private void advance(Stage next) {
    follow(Async.await(mark.advance(backup, next)));
  }

  private void follow(RestoreRecord found) {
    if (found.getBackup() != backup) {
      throw refusal("this ring has been given another backup; restore this one into a new ring");
    }
    stage = found.getStage();
  }

  private static UserException taken(Entry entry) {
    String what =
        Subject.of(entry)
            .map(subject -> subject.describe(entry))
            .orElse("the entry " + entry.key());
    return refusal("this ring has %s already; restore into a new ring".formatted(what));
  }

  private static UserException refusal(String reason) {
    return new UserException(UserException.Category.BAD_VALUE, reason);
  }
}
