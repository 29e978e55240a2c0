package dev.strum.ring.catalog;

import dev.strum.ring.Host;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * A node's copy of a namespace, kept through one watch. It lags the catalog, but never goes back.
 * Use it on the host's thread.
 *
 * @param <T> an entry, decoded
 */
@SuppressWarnings("FutureReturnValueIgnored") // Each failure is retried.
public final class Mirror<T> {
  private static final Duration RETRY = Duration.ofMillis(200);

  private final Host host;
  private final Catalog catalog;
  private final String namespace;
  private final Function<Entry, T> decode;
  private final Consumer<String> onChange;
  private final CompletableFuture<Void> loaded = new CompletableFuture<>();
  private SortedMap<String, T> values = new TreeMap<>();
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
    return Optional.ofNullable(values.get(name));
  }

  /** In order of name. */
  public Collection<T> values() {
    return Collections.unmodifiableCollection(values.values());
  }

  private void list() {
    catalog
        .list(namespace)
        .whenComplete(
            (listing, failure) ->
                host.execute(
                    failure == null
                        ? () -> onListing(listing)
                        : () -> host.schedule(RETRY, this::list)));
  }

  private void onListing(Listing listing) {
    SortedMap<String, T> before = values;
    values = new TreeMap<>();
    listing.entries().forEach(entry -> values.put(entry.key().name(), decode.apply(entry)));
    catalog.watch(namespace, listing.cursor(), new Follower());

    var names = new TreeSet<>(before.keySet());
    names.addAll(values.keySet());
    names.removeIf(name -> Objects.equals(before.get(name), values.get(name)));
    names.forEach(onChange);
    loaded.complete(null);
  }

  private void apply(Change change) {
    String name = change.key().name();
    values.compute(name, (same, old) -> change.entry().map(decode).orElse(null));
    onChange.accept(name);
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
