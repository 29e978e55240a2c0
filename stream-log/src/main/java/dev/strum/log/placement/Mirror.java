package dev.strum.log.placement;

import static com.google.common.base.Preconditions.checkState;

import com.google.protobuf.ByteString;
import dev.strum.ring.Host;
import dev.strum.ring.catalog.Catalog;
import dev.strum.ring.catalog.Change;
import dev.strum.ring.catalog.Cursor;
import dev.strum.ring.catalog.Entry;
import dev.strum.ring.catalog.Key;
import dev.strum.ring.catalog.Listing;
import dev.strum.ring.catalog.Watcher;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A namespace of the catalog, as far as this node has heard. Once loaded, it is no older than this
 * start of the node, and no name in it ever goes back to an earlier revision.
 */
final class Mirror<V> {
  /** Of every value that this package stores. */
  static final int FORMAT_VERSION = 1;

  static final Duration RETRY_DELAY = Duration.ofMillis(250);

  interface Decoder<V> {
    V decode(String name, long revision, ByteString value);
  }

  private record Held<V>(long revision, V value) {}

  private final Host host;
  private final Catalog catalog;
  private final String namespace;
  private final Decoder<V> decoder;
  private final Map<String, Held<V>> held = new LinkedHashMap<>();
  private final CompletableFuture<Void> loaded = new CompletableFuture<>();
  private Consumer<String> listener = name -> {};
  private Cursor cursor = Cursor.BEGINNING;

  Mirror(Host host, Catalog catalog, String namespace, Decoder<V> decoder) {
    this.host = host;
    this.catalog = catalog;
    this.namespace = namespace;
    this.decoder = decoder;
  }

  static void checkFormat(String what, int version) {
    checkState(
        version <= FORMAT_VERSION,
        "%s in the catalog was written by a newer Strum, in format %s; upgrade this node",
        what,
        version);
  }

  /** Begins to follow the catalog. The listener is told each name that changes. */
  CompletableFuture<Void> start(Consumer<String> listener) {
    this.listener = listener;
    list();
    return loaded;
  }

  Key key(String name) {
    return new Key(namespace, name);
  }

  @Nullable V get(String name) {
    Held<V> entry = held.get(name);
    return entry == null ? null : entry.value;
  }

  Stream<V> values() {
    return held.values().stream().map(Held::value);
  }

  /**
   * Takes a value that was learned of otherwise than by the watch. One that the watch has passed is
   * old news, and might bring a deleted name back.
   */
  void offer(String name, long revision, ByteString value) {
    if (loaded.isDone() && !isPassed(name, revision)) {
      put(name, revision, value);
    }
  }

  /** Reads a name afresh, and tells whether it has a value. */
  CompletableFuture<Boolean> refresh(String name) {
    var exists = new CompletableFuture<Boolean>();
    Outcomes.on(
        host,
        catalog.get(key(name)),
        found -> {
          found.ifPresent(entry -> offer(name, entry.revision(), entry.value()));
          exists.complete(found.isPresent());
        },
        exists::completeExceptionally);
    return exists;
  }

  private void list() {
    Outcomes.on(
        host,
        catalog.list(namespace),
        this::adopt,
        failure -> host.schedule(RETRY_DELAY, this::list));
  }

  private void adopt(Listing listing) {
    cursor = listing.cursor();
    Set<String> listed = new HashSet<>();
    for (Entry entry : listing.entries()) {
      listed.add(entry.key().name());
      put(entry.key().name(), entry.revision(), entry.value());
    }
    for (var entry : List.copyOf(held.entrySet())) {
      if (!listed.contains(entry.getKey()) && isPassed(entry.getKey(), entry.getValue().revision)) {
        remove(entry.getKey());
      }
    }
    catalog.watch(
        namespace,
        cursor,
        new Watcher() {
          @Override
          public void changed(Change change) {
            host.execute(() -> apply(change));
          }

          @Override
          public void expired() {
            host.execute(Mirror.this::list);
          }
        });
    loaded.complete(null);
  }

  private void apply(Change change) {
    cursor = change.cursor();
    String name = change.key().name();
    if (change.entry().isPresent()) {
      put(name, change.revision(), change.entry().get().value());
    } else if (isNews(name, change.revision())) {
      remove(name);
    }
  }

  private void put(String name, long revision, ByteString value) {
    if (isNews(name, revision)) {
      held.put(name, new Held<>(revision, decoder.decode(name, revision, value)));
      listener.accept(name);
    }
  }

  private void remove(String name) {
    held.remove(name);
    listener.accept(name);
  }

  private boolean isNews(String name, long revision) {
    Held<V> entry = held.get(name);
    return entry == null || entry.revision < revision;
  }

  private boolean isPassed(String name, long revision) {
    return revision <= cursor.revisions().get(key(name).arc());
  }
}
