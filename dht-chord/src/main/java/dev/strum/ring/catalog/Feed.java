package dev.strum.ring.catalog;

import dev.strum.ring.Host;
import dev.strum.ring.Outcomes;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Lists a selection and then watches it, and begins again whenever the watch expires. It waits out
 * any outage. Use it on the host's thread, where it also calls back.
 */
final class Feed {
  private static final Duration RETRY = Duration.ofMillis(200);

  private final Host host;
  private final Catalog catalog;
  private final Selection selection;
  private final BiConsumer<Feed, Listing> onListing;
  private final Consumer<Change> onChange;
  private final CompletableFuture<Void> settled = new CompletableFuture<>();
  private @Nullable Cursor cursor;
  private @Nullable Watch watch;
  private boolean isClosed;

  /** Begins at once, but never calls back during this call. */
  Feed(
      Host host,
      Catalog catalog,
      Selection selection,
      BiConsumer<Feed, Listing> onListing,
      Consumer<Change> onChange) {
    this.host = host;
    this.catalog = catalog;
    this.selection = selection;
    this.onListing = onListing;
    this.onChange = onChange;
    list();
  }

  boolean hasListed() {
    return cursor != null;
  }

  /** Completes once the first listing has been taken in, or the feed is closed. */
  CompletableFuture<Void> settled() {
    return settled;
  }

  /** Whether it has told of all that happened to a key up to a revision. */
  boolean hasPassed(Key key, long revision) {
    return cursor != null && revision <= cursor.revision(key.arc(catalog.arcCount()));
  }

  /** Nothing is told from now on. */
  void close() {
    isClosed = true;
    if (watch != null) {
      watch.close();
    }
    host.execute(() -> settled.complete(null));
  }

  private void list() {
    if (!isClosed) {
      Outcomes.on(
          host, catalog.list(selection), this::take, failure -> host.schedule(RETRY, this::list));
    }
  }

  private void take(Listing listing) {
    if (!isClosed) {
      cursor = listing.cursor();
      watch = catalog.watch(selection, cursor, new Follower());
      onListing.accept(this, listing);
      settled.complete(null);
    }
  }

  private void take(Change change) {
    if (!isClosed) {
      cursor = change.cursor();
      onChange.accept(change);
    }
  }

  private final class Follower implements Watcher {
    @Override
    public void changed(Change change) {
      host.execute(() -> take(change));
    }

    @Override
    public void expired() {
      host.execute(Feed.this::list);
    }
  }
}
