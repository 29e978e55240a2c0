package dev.strum.ring.catalog;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.protobuf.ByteString;
import dev.strum.proto.ArcAnswer;
import dev.strum.proto.ArcEntry;
import dev.strum.proto.ArcMessage;
import dev.strum.proto.ArcRequest;
import dev.strum.proto.ArcRequest.Scan;
import dev.strum.proto.ArcRequest.Write;
import dev.strum.ring.Async;
import dev.strum.ring.NodeId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** Turns one node's use of the catalog into requests to arcs. It has no threads or clocks. */
public final class CatalogClient implements Catalog, AutoCloseable {
  private final Arcs arcs;
  private final int arcCount;
  private final NodeId self;
  private final long session;
  private final Watches watches;
  private final List<Outbox> outboxes;

  private final NavigableSet<Long> unsettledWrites = new TreeSet<>();
  private long lastSequence;

  /** The session is a number that no other client of these arcs has ever had. */
  public CatalogClient(Arcs arcs, int arcCount, NodeId self, long session) {
    this.arcCount = arcCount;
    this.arcs = arcs;
    this.self = self;
    this.session = session;
    this.watches = new Watches(arcs, arcCount, session);
    this.outboxes = IntStream.range(0, arcCount).mapToObj(arc -> new Outbox(arcs, arc)).toList();
  }

  @Override
  public int arcCount() {
    return arcCount;
  }

  @Override
  public CompletableFuture<Optional<Entry>> get(Key key) {
    var get = ArcRequest.Get.newBuilder().setNamespace(key.namespace()).setName(key.name());
    return arcs.ask(key.arc(arcCount), ArcRequest.newBuilder().setGet(get).build())
        .thenApply(answer -> Entry.from(answer.getGet()));
  }

  @Override
  public CompletableFuture<Listing> list(Selection selection) {
    var first = Scan.newBuilder().setNamespace(selection.namespace()).setFilter(selection.filter());
    selection.onlyKey().map(Key::name).ifPresent(first::setOnlyName);
    List<CompletableFuture<Share>> shares =
        new ArrayList<>(
            Collections.nCopies(
                arcCount, CompletableFuture.completedFuture(new Share(Map.of(), 0))));
    selection
        .arcs(arcCount)
        .forEach(arc -> shares.set(arc, scan(arc, first.build(), new HashMap<>())));
    return Async.whenAll(shares)
        .thenApply(done -> merge(shares.stream().map(CompletableFuture::join).toList()));
  }

  @Override
  public CompletableFuture<List<String>> namespaces(String prefix) {
    Scan scan = Scan.newBuilder().setNamespace(prefix).setSamplesNamespaces(true).build();
    ArcRequest request = ArcRequest.newBuilder().setScan(scan).build();
    return Async.all(IntStream.range(0, arcCount).mapToObj(arc -> arcs.ask(arc, request)).toList())
        .thenApply(
            answers ->
                answers.stream()
                    .flatMap(answer -> answer.getPage().getEntriesList().stream())
                    .map(ArcEntry::getNamespace)
                    .distinct()
                    .sorted()
                    .toList());
  }

  @Override
  public CompletableFuture<Outcome> adopt(Entry entry, boolean isMarked) {
    return write(
        entry.key(),
        setting(entry.key(), entry.value())
            .setExpectedRevision(ABSENT)
            .setMarks(isMarked)
            .setRevisionFloor(entry.revision()));
  }

  @Override
  public CompletableFuture<Long> put(Key key, ByteString value) {
    return write(key, setting(key, value)).thenApply(Outcome::revision);
  }

  @Override
  public CompletableFuture<Outcome> compareAndSet(
      Key key, long expectedRevision, ByteString value) {
    return write(key, setting(key, value).setExpectedRevision(expectedRevision));
  }

  @Override
  public CompletableFuture<Outcome> compareAndMark(
      Key key, long expectedRevision, ByteString value) {
    return write(key, setting(key, value).setExpectedRevision(expectedRevision).setMarks(true));
  }

  @Override
  public CompletableFuture<Boolean> delete(Key key) {
    return write(key, Write.newBuilder()).thenApply(Outcome::applied);
  }

  @Override
  public CompletableFuture<Outcome> compareAndDelete(Key key, long expectedRevision) {
    return write(key, Write.newBuilder().setExpectedRevision(expectedRevision));
  }

  @Override
  public Watch watch(Selection selection, Cursor after, Watcher watcher) {
    return watches.open(selection, after, watcher);
  }

  @Override
  public CompletableFuture<Void> multicast(String namespace, ByteString message) {
    Key.check("namespace", namespace);
    checkSize("a message to " + namespace, message, MAX_MESSAGE_BYTES);
    var multicast =
        ArcMessage.newBuilder().setNamespace(namespace).setBody(message).setSender(self.bits());
    int arc = Arcs.containing(NodeId.ofName(namespace), arcCount);
    return arcs.ask(arc, ArcRequest.newBuilder().setMulticast(multicast).build())
        .thenAccept(answer -> {});
  }

  /** Ends all watches, present and future. */
  @Override
  public void close() {
    watches.close();
  }

  private record Share(Map<String, ArcEntry> entries, long revision) {}

  private CompletableFuture<Share> scan(int arc, Scan scan, Map<String, ArcEntry> entries) {
    return arcs.ask(arc, ArcRequest.newBuilder().setScan(scan).build())
        .thenApply(ArcAnswer::getPage)
        .thenCompose(
            page -> {
              if (page.getRestarted()) {
                entries.clear();
              }
              page.getChangesList().forEach(change -> entries.put(change.getName(), change));
              page.getEntriesList().forEach(entry -> entries.put(entry.getName(), entry));
              if (!page.getMore()) {
                return CompletableFuture.completedFuture(new Share(entries, page.getRevision()));
              }
              String last = page.getEntries(page.getEntriesCount() - 1).getName();
              var next = scan.toBuilder().setAfterName(last).setAfterRevision(page.getRevision());
              return scan(arc, next.build(), entries);
            });
  }

  private static Listing merge(List<Share> shares) {
    List<Entry> entries =
        shares.stream()
            .flatMap(share -> share.entries().values().stream())
            .sorted(Comparator.comparing(ArcEntry::getName))
            .flatMap(stored -> Entry.from(stored).stream())
            .toList();
    return new Listing(entries, new Cursor(shares.stream().map(Share::revision).toList()));
  }

  private static Write.Builder setting(Key key, ByteString value) {
    checkSize("the value of " + key, value, MAX_VALUE_BYTES);
    return Write.newBuilder().setValue(value);
  }

  private static void checkSize(String what, ByteString bytes, int limit) {
    checkArgument(
        bytes.size() <= limit, "%s has %s bytes, and the limit is %s", what, bytes.size(), limit);
  }

  private CompletableFuture<Outcome> write(Key key, Write.Builder write) {
    write.setNamespace(key.namespace()).setName(key.name()).setWriter(self.bits());
    long sequence = number(write);
    // The caller gets a later stage, so that cancelling it cannot skip the settling.
    return outboxes
        .get(key.arc(arcCount))
        .send(write.build())
        .whenComplete((answer, failure) -> settle(sequence))
        .thenApply(written -> new Outcome(written.getApplied(), written.getRevision()));
  }

  private synchronized long number(Write.Builder write) {
    unsettledWrites.add(++lastSequence);
    write.setSession(session).setSequence(lastSequence).setSettledBelow(unsettledWrites.first());
    return lastSequence;
  }

  private synchronized void settle(long sequence) {
    unsettledWrites.remove(sequence);
  }
}
