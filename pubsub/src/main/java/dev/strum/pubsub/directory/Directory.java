package dev.strum.pubsub.directory;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.protobuf.ByteString;
import com.google.protobuf.Empty;
import dev.strum.proto.Messages;
import dev.strum.proto.NewerFormatException;
import dev.strum.proto.pubsub.DirectoryEntry;
import dev.strum.proto.pubsub.DirectoryEntry.KindCase;
import dev.strum.proto.pubsub.DirectoryNews;
import dev.strum.pubsub.relay.Post;
import dev.strum.pubsub.route.Handling;
import dev.strum.ring.Host;
import dev.strum.ring.Outcomes;
import dev.strum.ring.Peer;
import dev.strum.ring.catalog.Catalog;
import dev.strum.ring.catalog.Entry;
import dev.strum.ring.catalog.Key;
import dev.strum.ring.catalog.Mirror;
import dev.strum.ring.catalog.Outcome;
import java.io.IOException;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * One node's copy of the directory. It does nothing until the node first {@linkplain #enter
 * enters}. Any thread may read and write entries, and the rest is for the host's thread unless it
 * says otherwise.
 *
 * <p>A copy lags, yet a publisher must not miss a subscription that is established. So a node
 * enrols and then reads, while a writer writes and then {@linkplain #spread tells} all who are
 * enrolled: one of the two sees the other.
 */
public final class Directory {
  public static final String NAMESPACE = "pubsub.directory";

  /** The most that an entry may say. The catalog's limit leaves room for its holder beside that. */
  public static final int MAX_CONTENT_BYTES = Catalog.MAX_VALUE_BYTES - 1024;

  static final int FORMAT = 1;

  /** Hears of one kind of entry. */
  public interface Listener {
    /** Takes an entry as it now is, or as it last was if it is gone. */
    void changed(Notice notice, boolean isGone);
  }

  private final Post post;
  private final Host host;
  private final Catalog catalog;
  private final Mirror<Notice> mirror;
  private final Lease lease;
  private final Crier crier;
  private final Holdings holdings;
  private final NavigableMap<String, Notice> notices = new ConcurrentSkipListMap<>();
  private final Map<KindCase, Listener> listeners = new EnumMap<>(KindCase.class);
  private final AtomicBoolean isWanted = new AtomicBoolean();
  private final CompletableFuture<Void> entered = new CompletableFuture<>();

  public Directory(Post post) {
    this.post = post;
    host = post.host();
    catalog = post.site().catalog();
    mirror = new Mirror<>(host, catalog, NAMESPACE, Directory::decode, this::onChange);
    lease = new Lease(post, this::catchUp, () -> entered.complete(null));
    crier = new Crier(post);
    holdings = new Holdings(post, this);
    post.serve(Crier.METHOD, DirectoryNews.parser(), host, (caller, news) -> onNews(news));
  }

  /** The outcome of what a node is asked once it has left. */
  public static <T> CompletableFuture<T> stopping() {
    return CompletableFuture.failedFuture(new IOException("this node is stopping"));
  }

  /** Names the one listener of a kind, before the node enters. */
  public void listen(KindCase kind, Listener listener) {
    listeners.put(kind, listener);
  }

  /** Completes once the copy is filled and kept up to date. It never fails. Any thread may call. */
  public CompletableFuture<Void> enter() {
    if (!isWanted.get() && !isWanted.getAndSet(true)) {
      host.execute(lease::enrol);
    }
    return entered;
  }

  /**
   * Completes if the copy has all that had been spread before the call, which is mostly known at
   * once. Any thread may call, once the node has entered.
   */
  public CompletableFuture<Void> confirm() {
    return lease.confirm();
  }

  /** Deletes this node's enrolment and own entries for good, and confirms nothing from now on. */
  public CompletableFuture<Void> leave() {
    CompletableFuture<Void> released = holdings.releaseForGood();
    return CompletableFuture.allOf(released, lease.withdraw());
  }

  /** Any thread may call. */
  public @Nullable Notice get(String name) {
    return notices.get(name);
  }

  /** A live view, in order of name. Any thread may call. */
  public Collection<Notice> all(KindCase kind) {
    String prefix = Notice.prefixOf(kind);
    return notices.subMap(prefix, prefix + Character.MAX_VALUE).values();
  }

  /** All that the catalog itself has. Any thread may call. */
  public CompletableFuture<List<Notice>> list() {
    return catalog
        .list(NAMESPACE)
        .thenApply(all -> all.entries().stream().map(Directory::decode).toList());
  }

  /** Some entry of a kind, drawn by chance. */
  public Optional<Notice> any(KindCase kind) {
    String from = Notice.nameOf(kind, Long.toString(host.random().nextLong()));
    return Optional.ofNullable(notices.ceilingEntry(from))
        .map(Map.Entry::getValue)
        .filter(notice -> notice.entry().getKindCase() == kind);
  }

  /** Reads from the catalog itself. */
  public CompletableFuture<Optional<Notice>> read(String name) {
    return Outcomes.map(
        host,
        catalog.get(key(name)),
        found -> {
          found.ifPresent(mirror::offer);
          return found.map(Directory::decode);
        });
  }

  /** Gives nothing unless the entry had the expected revision. */
  public CompletableFuture<Optional<Notice>> write(
      String name, long expectedRevision, DirectoryEntry.Builder entry) {
    return Outcomes.map(
        host,
        catalog.compareAndSet(key(name), expectedRevision, encode(entry)),
        outcome ->
            outcome.applied()
                ? Optional.of(learn(name, outcome.revision(), entry.build()))
                : Optional.empty());
  }

  /** Writes whatever is there. */
  public CompletableFuture<Notice> put(String name, DirectoryEntry.Builder entry) {
    return Outcomes.map(
        host,
        catalog.put(key(name), encode(entry)),
        revision -> learn(name, revision, entry.build()));
  }

  /** Deletes an entry unless it has changed, and tells whether it did. */
  public CompletableFuture<Boolean> remove(Notice notice) {
    return Outcomes.map(
        host, catalog.compareAndDelete(key(notice.name()), notice.revision()), Outcome::applied);
  }

  /** The same, however long it takes. */
  @CanIgnoreReturnValue
  public CompletableFuture<Void> discard(Notice notice) {
    var gone = new CompletableFuture<Void>();
    post.insist(() -> remove(notice), applied -> gone.complete(null));
    return gone;
  }

  /** Completes once every node's copy has it, or cannot be {@linkplain #confirm confirmed}. */
  public CompletableFuture<Void> spread(Notice notice) {
    return crier.spread(notice);
  }

  /** Completes once what the nodes that answer hold is spread, and they have been told of this. */
  public CompletableFuture<Void> awaitHoldings(Notice notice) {
    return crier.awaitHoldings(notice);
  }

  /**
   * Keeps an entry of this node's own in the directory, even if another takes the node for dead and
   * deletes it. The future completes once it is spread or released.
   *
   * @param onPutOut runs whenever another has deleted it after that
   */
  public CompletableFuture<Void> hold(
      String subject, DirectoryEntry.Builder entry, Runnable onPutOut) {
    return holdings.hold(heldName(entry.getKindCase(), subject), entry, onPutOut);
  }

  public void release(KindCase kind, String subject) {
    holdings.release(heldName(kind, subject));
  }

  /** The nodes that use pub/sub. Any thread may call. */
  public CompletableFuture<List<Peer>> users() {
    return crier.enrolled();
  }

  CompletableFuture<Boolean> delete(String name) {
    return catalog.delete(key(name));
  }

  private String heldName(KindCase kind, String subject) {
    return Notice.nameOf(kind, subject) + "." + host.self().id();
  }

  /** Makes the copy as new as the catalog is at the call. */
  private void catchUp(Runnable then) {
    Outcomes.onOrStop(host, mirror.catchUp(), done -> then.run());
  }

  private CompletableFuture<Empty> onNews(DirectoryNews told) {
    if (!isWanted.get()) {
      return CompletableFuture.completedFuture(Empty.getDefaultInstance());
    }
    return Outcomes.map(host, entered, done -> learn(told))
        .thenCompose(awaits -> awaits ? holdings.allSpread() : Handling.DONE)
        .thenApply(done -> Empty.getDefaultInstance());
  }

  /** Tells whether the answer is to wait for the holdings. */
  private boolean learn(DirectoryNews told) {
    told.getNewsList().forEach(news -> learn(news.getName(), news.getRevision(), news.getEntry()));
    return told.getAwaitsHoldings();
  }

  private Notice learn(String name, long revision, DirectoryEntry entry) {
    mirror.offer(new Entry(key(name), entry.toByteString(), revision, host.self().id()));
    return new Notice(name, revision, entry);
  }

  private void onChange(String name) {
    Notice now = mirror.get(name).orElse(null);
    if (now != null) {
      notices.put(name, now);
      tellOf(now, false);
    } else {
      Optional.ofNullable(notices.remove(name)).ifPresent(last -> tellOf(last, true));
    }
  }

  private void tellOf(Notice notice, boolean isGone) {
    Listener listener = listeners.get(notice.entry().getKindCase());
    if (listener != null) {
      listener.changed(notice, isGone);
      if (!notice.entry().hasLapse()) {
        lease.noteChange();
      }
    }
    if (notice.entry().hasHolder() && notice.holder().id().equals(host.self().id())) {
      holdings.onChange(notice.name(), isGone);
    }
  }

  private static Key key(String name) {
    return new Key(NAMESPACE, name);
  }

  private static ByteString encode(DirectoryEntry.Builder entry) {
    return entry.setFormatVersion(FORMAT).build().toByteString();
  }

  private static Notice decode(Entry stored) {
    DirectoryEntry entry = Messages.parse(DirectoryEntry.parser(), stored.value());
    NewerFormatException.check(stored.key(), entry.getFormatVersion(), FORMAT);
    return new Notice(stored.key().name(), stored.revision(), entry);
  }
}
