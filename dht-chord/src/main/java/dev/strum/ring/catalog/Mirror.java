package dev.strum.ring.catalog;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.google.common.collect.Collections2;
import dev.strum.ring.Host;
import dev.strum.ring.NodeId;
import dev.strum.ring.Span;
import dev.strum.ring.Vicinity;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A node's copy of a namespace, or of the part that concerns it: the entries whose names hash into
 * its vicinity, and those that it has pinned. It lags the catalog, but never goes back. Use it on
 * the host's thread.
 *
 * <p>One feed at a time speaks for a name: the main one, or outside the vicinity the pin's own. The
 * old one is closed before the new one lists, so no listing is older than what it replaces.
 *
 * @param <T> an entry, decoded
 */
public final class Mirror<T> {
  /** A name that is no longer pinned is followed for so long at least, and twice that at most. */
  public static final Duration LINGER = Duration.ofSeconds(20);

  private record Held<T>(long revision, T value) {}

  private static final class Pin {
    private final NodeId position;
    private int holders;
    private boolean wasHeldLately;

    /** Only outside the vicinity. */
    private @Nullable Feed feed;

    Pin(String name) {
      position = NodeId.ofName(name);
    }
  }

  private final Host host;
  private final Catalog catalog;
  private final String namespace;
  private final Vicinity vicinity;
  private final Function<Span, Selection> selections;
  private final Function<Entry, T> decode;
  private final Consumer<String> onChange;
  private final CompletableFuture<Void> loaded = new CompletableFuture<>();
  private final SortedMap<String, Held<T>> held = new TreeMap<>();
  private final Map<String, Pin> pins = new LinkedHashMap<>();
  private Span span = Span.WHOLE;
  private @Nullable Feed main;
  private boolean isStarted;
  private boolean isSweepDue;

  /**
   * A copy of a whole namespace. It leaves the catalog alone until {@link #load}.
   *
   * @param onChange is given the name of each entry that has come, changed or gone
   */
  public Mirror(
      Host host,
      Catalog catalog,
      String namespace,
      Function<Entry, T> decode,
      Consumer<String> onChange) {
    this(host, catalog, Selection.all(namespace), decode, onChange);
  }

  /** The same for a selection. */
  public Mirror(
      Host host,
      Catalog catalog,
      Selection selection,
      Function<Entry, T> decode,
      Consumer<String> onChange) {
    this(
        host, catalog, selection.namespace(), Vicinity.WHOLE, whole -> selection, decode, onChange);
  }

  /** The same for a vicinity. An entry that it no longer {@linkplain #knows knows} has gone too. */
  public Mirror(
      Host host,
      Catalog catalog,
      String namespace,
      Vicinity vicinity,
      Function<Entry, T> decode,
      Consumer<String> onChange) {
    this(
        host,
        catalog,
        namespace,
        vicinity,
        span -> Selection.within(namespace, span),
        decode,
        onChange);
  }

  private Mirror(
      Host host,
      Catalog catalog,
      String namespace,
      Vicinity vicinity,
      Function<Span, Selection> selections,
      Function<Entry, T> decode,
      Consumer<String> onChange) {
    this.host = host;
    this.catalog = catalog;
    this.namespace = namespace;
    this.vicinity = vicinity;
    this.selections = selections;
    this.decode = decode;
    this.onChange = onChange;
  }

  /** Completes, on the host's thread, once the copy is first filled. It waits out any outage. */
  public CompletableFuture<Void> load() {
    if (!isStarted) {
      isStarted = true;
      vicinity.follow(this::moveTo);
    }
    return loaded;
  }

  /**
   * As {@link #load}, and the copy is then as new as the catalog was at the call, deletions and
   * all. It is not for the copy of a vicinity, which may move meanwhile.
   */
  public CompletableFuture<Void> catchUp() {
    if (main == null) {
      return load();
    }
    main.beginAgain();
    return main.settled();
  }

  /** Empty also if it is not known. */
  public Optional<T> get(String name) {
    return Optional.ofNullable(held.get(name)).map(Held::value);
  }

  /** In order. */
  public List<String> names() {
    return List.copyOf(held.keySet());
  }

  /** In order of name. */
  public Collection<T> values() {
    return Collections.unmodifiableCollection(Collections2.transform(held.values(), Held::value));
  }

  /** Whether it follows a name, so that if it has no entry, the catalog has had none either. */
  public boolean knows(String name) {
    Feed feed = feedOf(name);
    return feed != null && feed.hasListed();
  }

  /** Whether it knows every name. */
  public boolean knowsAll() {
    return span.equals(Span.WHOLE) && main != null && main.hasListed();
  }

  /**
   * Follows a name, wherever it lies, until it has been unpinned as often. Once its entry is here,
   * only a deletion takes it away.
   */
  public void pin(String name) {
    Pin pin = pins.computeIfAbsent(name, Pin::new);
    pin.holders++;
    ensureFed(name, pin);
  }

  public void unpin(String name) {
    Pin pin = requireNonNull(pins.get(name));
    pin.holders--;
    pin.wasHeldLately = true;
    sweepLater();
  }

  /** Follows a name for a while. */
  public void touch(String name) {
    pin(name);
    unpin(name);
  }

  /** Completes, on the host's thread, once a pinned name is known. It waits out any outage. */
  public CompletableFuture<Void> whenKnown(String name) {
    if (!loaded.isDone()) {
      return load().thenCompose(done -> whenKnown(name));
    }
    Feed feed = feedOf(name);
    return feed == null || feed.hasListed()
        ? completedFuture(null)
        : feed.settled().thenCompose(done -> whenKnown(name));
  }

  /**
   * Takes an entry of a known name that was learned of sooner than by the watch. One that the watch
   * has passed is ignored, since it might bring a deleted name back.
   */
  public void offer(Entry entry) {
    String name = entry.key().name();
    Feed feed = feedOf(name);
    if (feed != null
        && feed.hasListed()
        && isNews(name, entry.revision())
        && !feed.hasPassed(entry.key(), entry.revision())) {
      hold(entry);
      onChange.accept(name);
    }
  }

  private void moveTo(Span next) {
    if (main != null) {
      main.close();
    }
    span = next;
    main = new Feed(host, catalog, selections.apply(span), this::takeVicinity, this::apply);
    pins.forEach(this::ensureFed);
    names().forEach(this::forgetIfUnfed);
  }

  private void ensureFed(String name, Pin pin) {
    if (span.contains(pin.position)) {
      closeFeed(pin);
    } else if (pin.feed == null) {
      Selection one = Selection.of(new Key(namespace, name));
      pin.feed =
          new Feed(
              host,
              catalog,
              one,
              (feed, listing) -> take(feed, listing, List.of(name)),
              this::apply);
    }
  }

  private static void closeFeed(Pin pin) {
    if (pin.feed != null) {
      pin.feed.close();
      pin.feed = null;
    }
  }

  private @Nullable Feed feedOf(String name) {
    if (span.equals(Span.WHOLE)) {
      return main;
    }
    Pin pin = pins.get(name);
    if (pin != null) {
      return pin.feed == null ? main : pin.feed;
    }
    return span.contains(NodeId.ofName(name)) ? main : null;
  }

  private void takeVicinity(Feed feed, Listing listing) {
    take(feed, listing, held.keySet().stream().filter(name -> feed.equals(feedOf(name))).toList());
    loaded.complete(null);
  }

  /** Puts a listing in place of these names' entries, but for any that were offered since. */
  private void take(Feed feed, Listing listing, List<String> names) {
    Map<String, Optional<T>> before = new TreeMap<>();
    for (String name : names) {
      before.put(name, get(name));
      held.computeIfPresent(
          name, (same, old) -> feed.hasPassed(new Key(namespace, name), old.revision) ? null : old);
    }
    for (Entry entry : listing.entries()) {
      before.putIfAbsent(entry.key().name(), Optional.empty());
      if (isNews(entry.key().name(), entry.revision())) {
        hold(entry);
      }
    }
    before.entrySet().removeIf(old -> old.getValue().equals(get(old.getKey())));
    before.keySet().forEach(onChange);
  }

  private void apply(Change change) {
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

  private void sweepLater() {
    if (!isSweepDue) {
      isSweepDue = true;
      host.schedule(LINGER, this::sweep);
    }
  }

  private void sweep() {
    isSweepDue = false;
    new LinkedHashMap<>(pins)
        .forEach(
            (name, pin) -> {
              if (pin.holders == 0 && pin.wasHeldLately) {
                pin.wasHeldLately = false;
                sweepLater();
              } else if (pin.holders == 0) {
                pins.remove(name);
                closeFeed(pin);
                forgetIfUnfed(name);
              }
            });
  }

  private void forgetIfUnfed(String name) {
    if (feedOf(name) == null && held.remove(name) != null) {
      onChange.accept(name);
    }
  }
}
