package dev.strum.ring.catalog;

import com.google.protobuf.ByteString;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * The names that a ring agrees on. Operations on a key are linearizable. There are no transactions
 * across keys.
 *
 * <p>Each write gives its key a revision above any that the key has ever had, even across a delete
 * or the recovery of a lost arc. That makes <em>the revision of a compare-and-set the right fencing
 * epoch</em>. A counter kept in a value is not, for a recovery may bring back an older value.
 *
 * <p>Any thread may call. Futures complete on any thread, perhaps before the call returns, and what
 * depends on them must not block. They fail, after a bounded time, with a {@link CatalogException}.
 * Input past a limit throws {@link IllegalArgumentException} at once.
 */
public interface Catalog {
  /** The revision of a key that has no value. */
  long ABSENT = 0;

  int MAX_VALUE_BYTES = 512 << 10;
  int MAX_MESSAGE_BYTES = 64 << 10;

  /** How many arcs it is cut into, each of which can be out of reach by itself. */
  int arcCount();

  CompletableFuture<Optional<Entry>> get(Key key);

  /** Each arc's share is as of one moment during the call. */
  CompletableFuture<Listing> list(Selection selection);

  default CompletableFuture<Listing> list(String namespace) {
    return list(Selection.all(namespace));
  }

  /** The namespaces that have entries and begin with some text, in order. */
  CompletableFuture<List<String>> namespaces(String prefix);

  /**
   * Writes an entry of another ring's catalog, if its key has no value here. Its revision is then
   * above the one that it had there, and so above every epoch that came of that.
   */
  CompletableFuture<Outcome> adopt(Entry entry, boolean isMarked);

  /** Writes whatever is there, and gives the new revision. */
  CompletableFuture<Long> put(Key key, ByteString value);

  /** Writes only if the key has the expected revision, which may be {@link #ABSENT}. */
  CompletableFuture<Outcome> compareAndSet(Key key, long expectedRevision, ByteString value);

  /** The same, and the entry is {@linkplain Selection#marked marked} until it is deleted. */
  CompletableFuture<Outcome> compareAndMark(Key key, long expectedRevision, ByteString value);

  /** Deletes whatever is there, and tells whether anything was. */
  CompletableFuture<Boolean> delete(Key key);

  /** Deletes only if the key has a value, at the expected revision. */
  CompletableFuture<Outcome> compareAndDelete(Key key, long expectedRevision);

  /**
   * Reports each change to a selection after a cursor exactly once, and a key's changes in order.
   * It waits out any outage. The first cursor comes from {@link #list}.
   */
  Watch watch(Selection selection, Cursor after, Watcher watcher);

  default Watch watch(String namespace, Cursor after, Watcher watcher) {
    return watch(Selection.all(namespace), after, watcher);
  }

  /**
   * Sends a message, which is not stored, to the namespace's {@linkplain Watch#started started}
   * watches. Each gets it at most once, and may miss it in a failover or by falling far behind.
   */
  CompletableFuture<Void> multicast(String namespace, ByteString message);
}
