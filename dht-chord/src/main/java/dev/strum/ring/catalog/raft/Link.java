package dev.strum.ring.catalog.raft;

import com.google.common.cache.CacheBuilder;
import com.google.protobuf.ByteString;
import dev.strum.proto.CatalogCall;
import dev.strum.proto.CatalogReply;
import dev.strum.proto.Messages;
import dev.strum.proto.PeerInfo;
import dev.strum.ring.Calls;
import dev.strum.ring.NodeId;
import dev.strum.ring.Peer;
import dev.strum.ring.Ring;
import dev.strum.ring.catalog.Arcs;
import java.io.IOException;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/**
 * Calls between the catalogs of two nodes. Each call and reply also spreads three kinds of news:
 * the arc's generation, the node's address, and whether it is leaving.
 */
final class Link {
  /** For a call that is answered from memory. */
  static final Duration BRIEF = Duration.ofSeconds(1);

  static final String METHOD = "catalog";

  private static final int MAX_PEERS = 1024;
  private static final Duration LEAVING_MEMORY = Duration.ofSeconds(10);

  private final Peer self;
  private final Ring ring;
  private final Calls calls;
  private final CatalogFolder folder;
  private final Map<NodeId, Peer> met =
      CacheBuilder.newBuilder().maximumSize(MAX_PEERS).<NodeId, Peer>build().asMap();
  private final Map<NodeId, Boolean> leavers = fading(LEAVING_MEMORY);
  private final Map<NodeId, Boolean> sought = fading(BRIEF);
  private volatile boolean leaving;

  Link(Peer self, Ring ring, Calls calls, CatalogFolder folder) {
    this.self = self;
    this.ring = ring;
    this.calls = calls;
    this.folder = folder;
    meet(self);
  }

  /** A set of nodes that forgets each after a time. */
  static Map<NodeId, Boolean> fading(Duration memory) {
    return CacheBuilder.newBuilder().expireAfterWrite(memory).<NodeId, Boolean>build().asMap();
  }

  Peer self() {
    return self;
  }

  int arcCount() {
    return folder.arcCount();
  }

  /** Where an arc begins. */
  NodeId position(int arc) {
    return Arcs.position(arc, arcCount());
  }

  long generation(int arc) {
    return folder.generation(arc);
  }

  void setLeaving(boolean leaving) {
    this.leaving = leaving;
  }

  boolean isLeaving(NodeId node) {
    return node.equals(self.id()) ? leaving : leavers.containsKey(node);
  }

  /** Notes an address, unless a later one is known. */
  NodeId meet(Peer peer) {
    met.merge(peer.id(), peer, (old, met) -> old.incarnation() < met.incarnation() ? met : old);
    return peer.id();
  }

  List<NodeId> meet(List<PeerInfo> peers) {
    return peers.stream().map(Peer::from).map(this::meet).toList();
  }

  List<PeerInfo> introduce(Collection<NodeId> nodes) {
    return nodes.stream().flatMap(node -> peer(node).stream()).map(Peer::toInfo).toList();
  }

  void serve(BiFunction<NodeId, CatalogCall, CompletableFuture<CatalogReply.Builder>> handler) {
    calls.serve(
        METHOD,
        (caller, bytes) -> {
          CatalogCall call = Messages.parse(CatalogCall.parser(), bytes);
          hear(meet(caller), call.getArc(), call.getGeneration(), call.getLeaving());
          return handler
              .apply(caller.id(), call)
              .thenApply(reply -> reply.setGeneration(generation(call.getArc())))
              .thenApply(reply -> reply.setLeaving(leaving).build().toByteString());
        });
  }

  CompletableFuture<CatalogReply> call(
      NodeId node, int arc, CatalogCall.Builder call, Duration timeout) {
    ByteString bytes =
        call.setArc(arc).setGeneration(generation(arc)).setLeaving(leaving).build().toByteString();
    return peer(node)
        .map(peer -> calls.call(peer, METHOD, bytes, timeout))
        .orElseGet(() -> CompletableFuture.failedFuture(new IOException("no address for " + node)))
        .thenApply(answer -> Messages.parse(CatalogReply.parser(), answer))
        .whenComplete(
            (reply, failure) -> {
              if (failure == null) {
                hear(node, arc, reply.getGeneration(), reply.getLeaving());
              } else {
                seek(node);
              }
            });
  }

  /** A call for which silence is as good as a refusal. */
  CompletableFuture<CatalogReply> tryCall(
      NodeId node, int arc, CatalogCall.Builder call, Duration timeout) {
    return call(node, arc, call, timeout).exceptionally(lost -> CatalogReply.getDefaultInstance());
  }

  CompletableFuture<CatalogReply> probe(NodeId node, int arc) {
    return tryCall(node, arc, CatalogCall.newBuilder().setProbe(true), BRIEF);
  }

  /** Tells every node ever met, for any may be waiting for a former leader that never answers. */
  @SuppressWarnings("FutureReturnValueIgnored") // One that does not hear will time out and search.
  void announceLead(int arc) {
    met.keySet()
        .forEach(node -> tryCall(node, arc, CatalogCall.newBuilder().setElected(true), BRIEF));
  }

  private void hear(NodeId node, int arc, long generation, boolean isLeaving) {
    folder.learnGeneration(arc, generation);
    if (isLeaving) {
      leavers.put(node, true);
    } else {
      leavers.remove(node);
    }
  }

  Optional<Peer> peer(NodeId node) {
    return Stream.concat(Stream.ofNullable(met.get(node)), ring.peer(node).stream())
        .max(Comparator.comparingLong(Peer::incarnation));
  }

  /** A live node is the first follower of its own id, wherever it has moved. */
  @SuppressWarnings("FutureReturnValueIgnored") // The next failed call asks again.
  private void seek(NodeId node) {
    if (sought.putIfAbsent(node, true) == null) {
      ring.followers(node, 1).thenAccept(found -> found.forEach(this::meet));
    }
  }
}
