package dev.strum.log.placement;

import com.google.protobuf.ByteString;
import dev.strum.log.LogId;
import dev.strum.proto.LogPlacementNews;
import dev.strum.ring.Host;
import dev.strum.ring.Outcomes;
import dev.strum.ring.catalog.Catalog;
import dev.strum.ring.catalog.Entry;
import dev.strum.ring.catalog.Key;
import dev.strum.ring.catalog.Mirror;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The placements of all logs, as far as this node has heard. Once loaded, they are no older than
 * this start of the node, and none ever goes back. Use this on the host's thread.
 */
public final class Placements {
  private static final String NAMESPACE = "logs";

  private final Host host;
  private final Catalog catalog;
  private final Mirror<Placement> mirror;

  /** The listener hears of each log that is placed anew or dropped. */
  public Placements(Host host, Catalog catalog, Consumer<LogId> listener) {
    this.host = host;
    this.catalog = catalog;
    this.mirror =
        new Mirror<>(
            host,
            catalog,
            NAMESPACE,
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

  public void hear(LogId log, LogPlacementNews news) {
    if (news.hasPlacement()) {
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
