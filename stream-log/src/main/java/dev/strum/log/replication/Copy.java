package dev.strum.log.replication;

import com.google.protobuf.ByteString;
import dev.strum.log.LogId;
import dev.strum.log.store.Edit;
import dev.strum.log.store.Store;
import dev.strum.proto.LogLabel;
import dev.strum.proto.Messages;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * This node's copy of one log, as it will be once its writes are synced. Its records are always a
 * prefix of those of the primary of its {@link #epoch}.
 */
final class Copy {
  private final Store store;
  private final LogId log;
  private LogLabel label = LogLabel.getDefaultInstance();
  private long end;
  private CompletableFuture<Void> synced = CompletableFuture.completedFuture(null);

  Copy(Store store, LogId log) {
    this.store = store;
    this.log = log;
  }

  Copy(Store store, Store.Found found) {
    this(store, found.log());
    label = Messages.parse(LogLabel.parser(), found.label());
    end = Math.max(start(), found.end());
  }

  LogLabel label() {
    return label;
  }

  long start() {
    return label.getStart();
  }

  long end() {
    return end;
  }

  /** The latest term that it has had a part in, or 0. */
  long epoch() {
    int terms = label.getTermsCount();
    return terms == 0 ? 0 : label.getTerms(terms - 1).getEpoch();
  }

  /** Completes, on any thread, once all changes so far are on the disk. */
  CompletableFuture<Void> synced() {
    return synced;
  }

  boolean isFull() {
    return store.space().isFull();
  }

  /** Begins a term as its primary. Earlier terms that left no record here are forgotten. */
  void lead(long epoch) {
    var next = LogLabel.newBuilder().setStart(start());
    label.getTermsList().stream().filter(t -> t.getFirstOffset() < end).forEach(next::addTerms);
    next.addTerms(LogLabel.Term.newBuilder().setEpoch(epoch).setFirstOffset(end));
    relabel(next.build(), end);
  }

  /** Joins a later term, and drops the records that its primary does not have. */
  void follow(LogLabel primary) {
    long sharedEnd = Math.min(end, sharedEnd(label, primary));
    relabel(primary.toBuilder().setStart(Math.max(start(), primary.getStart())).build(), sharedEnd);
  }

  void append(List<ByteString> records) {
    if (!records.isEmpty()) {
      synced = store.write(List.of(new Edit.Append(log, end, records)));
      end += records.size();
    }
  }

  /** Frees the records before an offset. If that is past the end, the copy goes on from there. */
  void trim(long start) {
    if (start <= start()) {
      return;
    }
    int first = 0;
    while (first + 1 < label.getTermsCount()
        && label.getTerms(first + 1).getFirstOffset() <= start) {
      first++;
    }
    var terms = label.getTermsList().subList(first, label.getTermsCount());
    relabel(LogLabel.newBuilder().setStart(start).addAllTerms(terms).build(), end);
  }

  CompletableFuture<List<ByteString>> read(long from, long to, int enoughBytes) {
    return store.read(log, from, to, enoughBytes);
  }

  void drop() {
    synced = store.write(List.of(new Edit.Drop(log)));
  }

  /** Takes a label, and keeps only the records from its start up to an offset. */
  private void relabel(LogLabel next, long keptEnd) {
    long nextEnd = Math.max(next.getStart(), keptEnd);
    List<Edit> edits = new ArrayList<>();
    edits.add(new Edit.Label(log, next.toByteString()));
    if (start() < Math.min(next.getStart(), end)) {
      edits.add(new Edit.Erase(log, start(), Math.min(next.getStart(), end)));
    }
    if (nextEnd < end) {
      edits.add(new Edit.Erase(log, nextEnd, end));
    }
    synced = store.write(edits);
    label = next;
    end = nextEnd;
  }

  /** Two copies agree up to where either left the last term that both were in. */
  private static long sharedEnd(LogLabel one, LogLabel other) {
    int mine = one.getTermsCount() - 1;
    int theirs = other.getTermsCount() - 1;
    while (mine >= 0 && theirs >= 0) {
      int order = Long.compare(one.getTerms(mine).getEpoch(), other.getTerms(theirs).getEpoch());
      if (order == 0) {
        return Math.min(endOfTerm(one, mine), endOfTerm(other, theirs));
      } else if (order > 0) {
        mine--;
      } else {
        theirs--;
      }
    }
    return 0;
  }

  private static long endOfTerm(LogLabel label, int index) {
    return index + 1 < label.getTermsCount()
        ? label.getTerms(index + 1).getFirstOffset()
        : Long.MAX_VALUE;
  }
}
