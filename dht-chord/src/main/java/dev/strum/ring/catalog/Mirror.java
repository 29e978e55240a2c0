package dev.strum.ring.catalog;

import com.google.common.collect.Collections2;
import dev.strum.ring.Host;
import dev.strum.ring.Outcomes;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A node's copy of a namespace, kept through one watch. It lags the catalog, but never goes back.
 * Use it on the host's thread.
 *
 * @param <T> an entry, decoded
 */
public final class Mirror<T> {
  private static final Duration RETRY = Duration.ofMillis(200);

  private record Held<T>(long revision, T value) {}

  private final Host host;
  private final Catalog catalog;
  private final String namespace;
  private final Function<Entry, T> decode;
  private final Consumer<String> onChange;
  private final CompletableFuture<Void> loaded = new CompletableFuture<>();
  private SortedMap<String, Held<T>> held = new TreeMap<>();
  private Cursor cursor;
  private boolean started;

  /**
   * Leaves the catalog alone until {@link #load}.
   *
   * @param onChange is given the name of each entry that has come, changed or gone
   */
  public Mirror(
      Host host,
      Catalog catalog,
      String namespace,
      Function<Entry, T> decode,
      Consumer<String> onChange) {
    this.host = host;
    this.catalog = catalog;
    this.namespace = namespace;
    this.decode = decode;
    this.onChange = onChange;
    cursor = Cursor.beginning(catalog.arcCount());
  }

  /** Completes, on the host's thread, once the copy is first filled. It waits out any outage. */
  public CompletableFuture<Void> load() {
    if (!started) {
      started = true;
      list();
    }
    return loaded;
  }

  public Optional<T> get(String name) {
    return valueOf(held.get(name));
  }

  /** In order. */
  public List<String> names() {
    return List.copyOf(held.keySet());
  }

  /** In order of name. */
  public Collection<T> values() {
    return Collections.unmodifiableCollection(Collections2.transform(held.values(), Held::value));
  }

  /**
   * Takes an entry that was learned of sooner than by the watch. One that the watch has passed is
   * ignored, since it might bring a deleted name back.
   */
  public void offer(Entry entry) {
    String name = entry.key().name();
    if (loaded.isDone() && isNews(name, entry.revision()) && !isPassed(name, entry.revision())) {
      hold(entry);
      onChange.accept(name);
    }
  }

  private void list() {
    Outcomes.on(
        host,
        catalog.list(namespace),
        this::onListing,
        failure -> host.schedule(RETRY, this::list));
  }

  private void onListing(Listing listing) {
    cursor = listing.cursor();
    SortedMap<String, Held<T>> before = held;
    held = new TreeMap<>();
    listing.entries().forEach(this::hold);
    before.forEach(
        (name, offered) -> {
          if (!isPassed(name, offered.revision)) {
            held.put(name, offered);
          }
        });
    catalog.watch(namespace, cursor, new Follower());

    var names = new TreeSet<>(before.keySet());
    names.addAll(held.keySet());
    names.removeIf(name -> valueOf(before.get(name)).equals(get(name)));
    names.forEach(onChange);
    loaded.complete(null);
  }

  private void apply(Change change) {
    cursor = change.cursor();
    String name = change.key().name();
    if (isNews(name, change.revision())) {
      change.entry().ifPresentOrElse(this::hold, () -> held.remove(name));
      onChange.accept(name);
    }
  }

  private void hold(Entry entry) {
    held.put(entry.key().name(), new Held<>(entry.revision(), decode.apply(entry)));
  }

  private boolean isNews(String name, long revision) {
    Held<T> known = held.get(name);
    return known == null || known.revision < revision;
  }

  private boolean isPassed(String name, long revision) {
    return revision <= cursor.revision(new Key(namespace, name).arc(catalog.arcCount()));
  }

  private Optional<T> valueOf(@Nullable Held<T> known) {
    return known == null ? Optional.empty() : Optional.of(known.value);
  }

  private final class Follower implements Watcher {
    @Override
    public void changed(Change change) {
      host.execute(() -> apply(change));
    }

    @Override
    public void expired() {
      host.execute(Mirror.this::list);
    }
  }
}
