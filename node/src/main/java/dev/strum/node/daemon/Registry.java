package dev.strum.node.daemon;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.strum.proto.Messages;
import dev.strum.proto.NewerFormatException;
import dev.strum.proto.NodeRecord;
import dev.strum.ring.Peer;
import dev.strum.ring.catalog.Catalog;
import dev.strum.ring.catalog.Entry;
import dev.strum.ring.catalog.Key;
import dev.strum.ring.catalog.Outcome;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * The ring's nodes by name, in the catalog. A node stays there, alive or not, until it is removed.
 */
final class Registry {
  private static final String NAMESPACE = "nodes";
  private static final int FORMAT_VERSION = 1;

  private static final int RECORDS_A_TURN = 16;

  private final Catalog catalog;
  private final AtomicInteger turnsSinceListing = new AtomicInteger();
  private volatile Optional<List<NodeRecord>> lastListing = Optional.empty();

  Registry(Catalog catalog) {
    this.catalog = catalog;
  }

  static NodeRecord record(Peer peer, List<String> tags) {
    return NodeRecord.newBuilder()
        .setFormatVersion(FORMAT_VERSION)
        .setPeer(peer.toInfo())
        .addAllTags(tags)
        .build();
  }

  /** Stores a node's latest start, unless another node has its name, which is then returned. */
  CompletableFuture<Optional<Peer>> enter(NodeRecord record) {
    Peer peer = Peer.from(record.getPeer());
    return catalog
        .get(key(peer.name()))
        .thenCompose(
            entry -> {
              Optional<Peer> holder = entry.map(Registry::peer);
              if (holder.isPresent() && !holder.get().id().equals(peer.id())) {
                return completedFuture(holder);
              }
              if (holder.isPresent() && holder.get().incarnation() >= peer.incarnation()) {
                return completedFuture(Optional.empty());
              }
              long revision = entry.map(Entry::revision).orElse(Catalog.ABSENT);
              return catalog
                  .compareAndSet(key(peer.name()), revision, record.toByteString())
                  .thenCompose(
                      won -> won.applied() ? completedFuture(Optional.empty()) : enter(record));
            });
  }

  CompletableFuture<Optional<Peer>> find(String name) {
    return catalog.get(key(name)).thenApply(entry -> entry.map(Registry::peer));
  }

  /** Removes a node, and tells whether it did: not if the node has started again since. */
  CompletableFuture<Boolean> remove(Peer peer) {
    return catalog
        .get(key(peer.name()))
        .thenCompose(
            entry ->
                entry.isPresent() && peer(entry.get()).equals(peer)
                    ? catalog
                        .compareAndDelete(key(peer.name()), entry.get().revision())
                        .thenApply(Outcome::applied)
                    : completedFuture(entry.isEmpty()));
  }

  CompletableFuture<List<NodeRecord>> list() {
    return catalog
        .list(NAMESPACE)
        .thenApply(
            listing -> {
              List<NodeRecord> records = listing.entries().stream().map(Registry::read).toList();
              lastListing = Optional.of(records);
              return records;
            });
  }

  /**
   * Keeps {@link #lastListing} fresh, for a caller who comes at a steady pace. A larger ring is
   * listed less often, so that what a node reads does not grow with it.
   */
  CompletableFuture<?> listIfDue() {
    int records = lastListing.map(List::size).orElse(0);
    return turnsSinceListing.incrementAndGet() * RECORDS_A_TURN < records
        ? completedFuture(null)
        : list().thenRun(() -> turnsSinceListing.set(0));
  }

  /** What {@link #list} last gave, for when the catalog does not answer. */
  Optional<List<NodeRecord>> lastListing() {
    return lastListing;
  }

  private static Key key(String name) {
    return new Key(NAMESPACE, name);
  }

  private static Peer peer(Entry entry) {
    return Peer.from(read(entry).getPeer());
  }

  private static NodeRecord read(Entry entry) {
    NodeRecord record = Messages.parse(NodeRecord.parser(), entry.value());
    NewerFormatException.check(entry.key(), record.getFormatVersion(), FORMAT_VERSION);
    return record;
  }
}
