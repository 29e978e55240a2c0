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
  private CompletableFuture<Void> settled = new CompletableFuture<>();
  private @Nullable Cursor cursor;
  private @Nullable Watch watch;

  /** Rises at each new beginning, and at the end. An earlier round's news is not heeded. */
  private int round;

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
    list(round);
  }

  boolean hasListed() {
    return cursor != null;
  }

  /** Completes once the latest listing has been taken in, or the feed is closed. */
  CompletableFuture<Void> settled() {
    return settled;
  }

  /** Whether it has told of all that happened to a key up to a revision. */
  boolean hasPassed(Key key, long revision) {
    return cursor != null && revision <= cursor.revision(key.arc(catalog.arcCount()));
  }

  /** Gives up the watch, which may lag, and lists afresh. It must not be closed. */
  void beginAgain() {
    endRound();
    settled = settled.isDone() ? new CompletableFuture<>() : settled;
    list(round);
  }

  /** Nothing is told from now on. */
  void close() {
    endRound();
    host.execute(() -> settled.complete(null));
  }

  private void endRound() {
    round++;
    if (watch != null) {
      watch.close();
    }
  }

  private void list(int ofRound) {
    if (ofRound == round) {
      Outcomes.on(
          host,
          catalog.list(selection),
          listing -> take(ofRound, listing),
          failure -> host.schedule(RETRY, () -> list(ofRound)));
    }
  }

  private void take(int ofRound, Listing listing) {
    if (ofRound == round) {
      cursor = listing.cursor();
      watch = catalog.watch(selection, cursor, new Follower(ofRound));
      onListing.accept(this, listing);
      settled.complete(null);
    }
  }

  private void take(int ofRound, Change change) {
    if (ofRound == round) {
      cursor = change.cursor();
      onChange.accept(change);
    }
  }

  private final class Follower implements Watcher {
    private final int ofRound;

    Follower(int ofRound) {
      this.ofRound = ofRound;
    }

    @Override
    public void changed(Change change) {
      host.execute(() -> take(ofRound, change));
    }

    @Override
    public void expired() {
      host.execute(() -> list(ofRound));
    }
  }
}
