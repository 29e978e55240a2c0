package dev.strum.log.placement;

import com.google.protobuf.ByteString;
import dev.strum.log.LogId;
import dev.strum.proto.LogPlacementNews;
import dev.strum.ring.Host;
import dev.strum.ring.catalog.Catalog;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The placements of all logs, as far as this node has heard. Use it on the host's thread. */
public final class Placements {
  public static final String NAMESPACE = "logs";

  private final Host host;
  private final Catalog catalog;
  private final Mirror<Placement> mirror;

  public Placements(Host host, Catalog catalog) {
    this.host = host;
    this.catalog = catalog;
    this.mirror = new Mirror<>(host, catalog, NAMESPACE, Placement::decode);
  }

  /** Completes once all are known. The listener hears of each log that is placed or dropped. */
  public CompletableFuture<Void> start(Consumer<LogId> listener) {
    return mirror.start(name -> listener.accept(LogId.parse(name)));
  }

  public @Nullable Placement of(LogId log) {
    return mirror.get(log.toString());
  }

  public Stream<Placement> all() {
    return mirror.values();
  }

  /** What to tell a node that may be behind, which is empty if nothing is known. */
  public LogPlacementNews newsOf(LogId log) {
    Placement placement = of(log);
    return placement == null ? LogPlacementNews.getDefaultInstance() : placement.toNews();
  }

  public void hear(LogId log, LogPlacementNews news) {
    if (news.hasPlacement()) {
      mirror.offer(log.toString(), news.getRevision(), news.getPlacement().toByteString());
    }
  }

  /** Asks the catalog itself, and tells whether the log exists. */
  public CompletableFuture<Boolean> refresh(LogId log) {
    return mirror.refresh(log.toString());
  }

  /** Writes if the revision is as expected, and tells whether it did. */
  public CompletableFuture<Boolean> compareAndSet(LogId log, long revision, ByteString value) {
    var applied = new CompletableFuture<Boolean>();
    Outcomes.on(
        host,
        catalog.compareAndSet(mirror.key(log.toString()), revision, value),
        outcome -> {
          if (outcome.applied()) {
            mirror.offer(log.toString(), outcome.revision(), value);
          }
          applied.complete(outcome.applied());
        },
        applied::completeExceptionally);
    return applied;
  }

  public CompletableFuture<Boolean> delete(LogId log) {
    return catalog.delete(mirror.key(log.toString()));
  }

  int arcOf(LogId log) {
    return mirror.key(log.toString()).arc();
  }
}
