package dev.strum.log.placement;

import com.google.protobuf.ByteString;
import dev.strum.log.LogId;
import dev.strum.proto.LogPlacementNews;
import dev.strum.ring.Async;
import dev.strum.ring.Host;
import dev.strum.ring.Outcomes;
import dev.strum.ring.catalog.Catalog;
import dev.strum.ring.catalog.Entry;
import dev.strum.ring.catalog.Key;
import dev.strum.ring.catalog.Mirror;
import dev.strum.ring.site.Site;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The placements of the logs in this node's vicinity and of those that it has pinned, as far as it
 * has heard. They are no older than this start of the node, and none ever goes back. Use this on
 * the host's thread.
 */
public final class Placements {
  private static final String NAMESPACE = "logs";

  private final Host host;
  private final Catalog catalog;
  private final Mirror<Placement> mirror;

  /** The listener hears of each log that is placed anew, dropped or no longer followed. */
  public Placements(Site site, Consumer<LogId> listener) {
    host = site.host();
    catalog = site.catalog();
    this.mirror =
        new Mirror<>(
            host,
            catalog,
            NAMESPACE,
            site.vicinity(),
            Placement::decode,
            name -> listener.accept(LogId.parse(name)));
  }

  public static Key key(LogId log) {
    return new Key(NAMESPACE, log.toString());
  }

  int arcCount() {
    return catalog.arcCount();
  }

  public CompletableFuture<Void> load() {
    return mirror.load();
  }

  /** See {@link Mirror#pin}. */
  public void pin(LogId log) {
    mirror.pin(log.toString());
  }

  public void unpin(LogId log) {
    mirror.unpin(log.toString());
  }

  /** Pins logs, and completes once it is known which of them exist. */
  public CompletableFuture<Void> pinAll(Collection<LogId> logs) {
    logs.forEach(this::pin);
    return Async.whenAll(logs.stream().map(log -> mirror.whenKnown(log.toString())).toList());
  }

  /** Searches the whole ring, which on a large one takes a listing of every log. */
  public CompletableFuture<List<LogId>> search(Predicate<Placement> isWanted) {
    CompletableFuture<Stream<Placement>> everywhere =
        mirror.knowsAll()
            ? CompletableFuture.completedFuture(all())
            : catalog
                .list(NAMESPACE)
                .thenApply(listing -> listing.entries().stream().map(Placement::decode));
    return everywhere.thenApply(all -> all.filter(isWanted).map(Placement::log).toList());
  }

  /** Null if there is none, or the log is not followed. */
  public @Nullable Placement of(LogId log) {
    return mirror.get(log.toString()).orElse(null);
  }

  public Stream<Placement> all() {
    return mirror.values().stream();
  }

  /** What to tell a node that may be behind, which is empty if nothing is known. */
  public LogPlacementNews newsOf(LogId log) {
    Placement placement = of(log);
    return placement == null ? LogPlacementNews.getDefaultInstance() : placement.toNews();
  }

  /** News of a log that is not followed has it looked up, and followed for a while. */
  public void hear(LogId log, LogPlacementNews news) {
    if (news.hasPlacement()) {
      mirror.touch(log.toString());
      offer(log, news.getRevision(), news.getPlacement().toByteString());
    }
  }

  /** Asks the catalog itself, and tells whether the log exists. */
  public CompletableFuture<Boolean> refresh(LogId log) {
    return Outcomes.map(
        host,
        catalog.get(key(log)),
        found -> {
          found.ifPresent(mirror::offer);
          return found.isPresent();
        });
  }

  /** Writes if the revision is as expected, and tells whether it did. */
  public CompletableFuture<Boolean> compareAndSet(LogId log, long revision, ByteString value) {
    return Outcomes.map(
        host,
        catalog.compareAndSet(key(log), revision, value),
        outcome -> {
          if (outcome.applied()) {
            offer(log, outcome.revision(), value);
          }
          return outcome.applied();
        });
  }

  public CompletableFuture<Boolean> delete(LogId log) {
    return catalog.delete(key(log));
  }

  /** A placement makes no use of its entry's definer. */
  private void offer(LogId log, long revision, ByteString value) {
    mirror.offer(new Entry(key(log), value, revision, host.self().id()));
  }
}
