package dev.strum.ring.catalog.arc;

import dev.strum.proto.ArcAnswer.News;
import dev.strum.proto.ArcAnswer.Page;
import dev.strum.proto.ArcAnswer.Written;
import dev.strum.proto.ArcEntry;
import dev.strum.proto.ArcRecord;
import dev.strum.proto.ArcRequest.Get;
import dev.strum.proto.ArcRequest.Scan;
import dev.strum.proto.ArcRequest.Write;
import dev.strum.ring.NodeId;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** What all copies of an arc agree on. The same writes in the same order give the same state. */
final class ArcState {
  private static final int FORMAT_VERSION = 1;
  private static final int PAGE_BYTES = 1 << 20;

  private record Name(String namespace, String name) {}

  private final NavigableMap<Name, ArcEntry> entries =
      new TreeMap<>(Comparator.comparing(Name::namespace).thenComparing(Name::name));
  private final Sessions sessions = new Sessions();
  private History history = new History(0);
  private long revision;

  static ArcState read(InputStream input) throws IOException {
    ArcRecord.Head head = next(input).getHead();
    if (head.getFormatVersion() != FORMAT_VERSION) {
      throw new IOException(
          "the arc is in format %d, and this version of Strum reads format %d"
              .formatted(head.getFormatVersion(), FORMAT_VERSION));
    }
    ArcState state = new ArcState();
    state.revision = head.getRevision();
    state.history = new History(head.getHorizon());
    for (ArcRecord record = next(input); !record.hasEnd(); record = next(input)) {
      switch (record.getKindCase()) {
        case ENTRY -> state.entries.put(nameOf(record.getEntry()), record.getEntry());
        case CHANGE -> state.history.add(record.getChange());
        case HORIZON -> state.history.restore(record.getHorizon());
        case SESSION -> state.sessions.restore(record.getSession());
        default -> throw new IOException("the arc has a stray record: " + record.getKindCase());
      }
    }
    return state;
  }

  void renumberAbove(long floor) {
    revision = floor + 1;
    entries.replaceAll((name, entry) -> entry.toBuilder().setRevision(revision).build());
    history = new History(revision);
  }

  long revision() {
    return revision;
  }

  ArcEntry get(Get get) {
    return find(new Name(get.getNamespace(), get.getName()));
  }

  Page scan(Scan scan) {
    String namespace = scan.getNamespace();
    Page.Builder page = Page.newBuilder().setRevision(revision);
    if (scan.getSamplesNamespaces()) {
      return page.addAllEntries(samples(namespace)).build();
    }
    if (!scan.getOnlyName().isEmpty()) {
      ArcEntry only = find(new Name(namespace, scan.getOnlyName()));
      return page.addAllEntries(only.hasValue() ? List.of(only) : List.of()).build();
    }
    Predicate<ArcEntry> isWanted = entry -> Filters.admits(scan.getFilter(), entry);
    if (!scan.getAfterName().isEmpty()) {
      News.Builder since = news(Map.of(namespace, scan.getAfterRevision()), isWanted);
      page.addAllChanges(since.getChangesList()).setRestarted(since.containsHorizons(namespace));
    }
    Name after = new Name(namespace, page.getRestarted() ? "" : scan.getAfterName());
    int bytes = 0;
    for (ArcEntry entry : entries.tailMap(after, false).values()) {
      if (!entry.getNamespace().equals(namespace)) {
        break;
      }
      if (bytes >= PAGE_BYTES) {
        return page.setMore(true).build();
      }
      if (isWanted.test(entry)) {
        page.addEntries(entry);
        bytes += entry.getSerializedSize();
      }
    }
    return page.build();
  }

  /** Tells of the change, if the write makes one. */
  Written write(Write write, Consumer<ArcEntry> onChange) {
    return sessions.once(write, first -> apply(first, onChange));
  }

  News.Builder news(Map<String, Long> afterRevisions, Predicate<ArcEntry> isWanted) {
    return history.since(afterRevisions, isWanted).setRevision(revision);
  }

  List<ArcRecord> save() {
    List<ArcRecord> records = new ArrayList<>();
    var head = ArcRecord.Head.newBuilder().setFormatVersion(FORMAT_VERSION).setRevision(revision);
    records.add(ArcRecord.newBuilder().setHead(head.setHorizon(history.commonHorizon())).build());
    entries.values().forEach(entry -> records.add(ArcRecord.newBuilder().setEntry(entry).build()));
    history.saveTo(records);
    sessions.saveTo(records);
    records.add(ArcRecord.newBuilder().setEnd(true).build());
    return records;
  }

  private Written apply(Write write, Consumer<ArcEntry> onChange) {
    Name name = new Name(write.getNamespace(), write.getName());
    ArcEntry old = find(name);
    if ((write.hasExpectedRevision() && write.getExpectedRevision() != old.getRevision())
        || (!write.hasValue() && !old.hasValue())) {
      return Written.newBuilder().setRevision(old.getRevision()).build();
    }
    var change = ArcEntry.newBuilder().setNamespace(name.namespace()).setName(name.name());
    revision = Math.max(revision, write.getRevisionFloor()) + 1;
    change.setRevision(revision).setPosition(NodeId.ofName(name.name()).bits());
    change.setMarked(old.getMarked() || write.getMarks());
    if (write.hasValue()) {
      change.setValue(write.getValue());
      change.setDefiner(old.hasValue() ? old.getDefiner() : write.getWriter());
    }
    ArcEntry entry = change.build();
    history.add(entry);
    onChange.accept(entry);
    entries.compute(name, (same, replaced) -> entry.hasValue() ? entry : null);
    return Written.newBuilder().setApplied(true).setRevision(find(name).getRevision()).build();
  }

  private List<ArcEntry> samples(String prefix) {
    List<ArcEntry> samples = new ArrayList<>();
    for (var first = entries.ceilingEntry(new Name(prefix, ""));
        first != null && first.getKey().namespace().startsWith(prefix);
        first = entries.ceilingEntry(new Name(first.getKey().namespace() + '\0', ""))) {
      samples.add(first.getValue().toBuilder().clearValue().build());
    }
    return samples;
  }

  private ArcEntry find(Name name) {
    return entries.getOrDefault(name, ArcEntry.getDefaultInstance());
  }

  private static Name nameOf(ArcEntry entry) {
    return new Name(entry.getNamespace(), entry.getName());
  }

  private static ArcRecord next(InputStream input) throws IOException {
    ArcRecord record = ArcRecord.parseDelimitedFrom(input);
    if (record == null) {
      throw new IOException("the arc's state is cut short");
    }
    return record;
  }
}
