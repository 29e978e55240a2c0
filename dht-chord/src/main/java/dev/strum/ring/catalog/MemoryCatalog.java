package dev.strum.ring.catalog;

import dev.strum.proto.ArcAnswer;
import dev.strum.proto.ArcRequest;
import dev.strum.ring.NodeId;
import dev.strum.ring.catalog.arc.Arc;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** A catalog within one process. It has no threads, and answers before a call returns. */
public final class MemoryCatalog implements Arcs {
  private final List<Arc> arcs;
  private final AtomicLong sessions = new AtomicLong();

  public MemoryCatalog() {
    this(USUAL_COUNT);
  }

  public MemoryCatalog(int arcCount) {
    arcs = Stream.generate(Arc::new).limit(arcCount).toList();
  }

  /** The catalog as one node uses it. All such views share the same entries. */
  public Catalog viewFrom(NodeId node) {
    return new CatalogClient(this, arcs.size(), node, sessions.incrementAndGet());
  }

  void releasePolls() {
    arcs.forEach(Arc::releasePolls);
  }

  @Override
  public CompletableFuture<ArcAnswer> ask(int arc, ArcRequest request) {
    return arcs.get(arc).handle(request);
  }
}
