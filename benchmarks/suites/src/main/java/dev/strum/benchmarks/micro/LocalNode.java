package dev.strum.benchmarks.micro;

import com.google.protobuf.ByteString;
import dev.strum.ring.Calls;
import dev.strum.ring.NodeId;
import dev.strum.ring.Peer;
import dev.strum.ring.Ring;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;

/** One of three nodes in this process. So few follow every position, and call each other. */
record LocalNode(Peer self, List<Peer> all, Map<Peer, CompletableFuture<Handler>> handlers)
    implements Calls, Ring {
  static List<LocalNode> ringOfThree() {
    List<Peer> all =
        IntStream.range(0, 3).mapToObj(i -> new Peer(new NodeId(i), "n" + i, "local", 1)).toList();
    Map<Peer, CompletableFuture<Handler>> handlers = new ConcurrentHashMap<>();
    return all.stream().map(self -> new LocalNode(self, all, handlers)).toList();
  }

  @Override
  public CompletableFuture<ByteString> call(
      Peer recipient, String method, ByteString request, Duration timeout) {
    return handler(recipient).thenCompose(handler -> handler.answer(self, request));
  }

  /** There is room for one method, whatever its name. */
  @Override
  public void serve(String method, Handler handler) {
    handler(self).complete(handler);
  }

  @Override
  public CompletableFuture<List<Peer>> followers(NodeId position, int count) {
    return members();
  }

  @Override
  public CompletableFuture<List<Peer>> members() {
    return CompletableFuture.completedFuture(all);
  }

  @Override
  public Optional<Peer> peer(NodeId id) {
    return all.stream().filter(peer -> peer.id().equals(id)).findAny();
  }

  private CompletableFuture<Handler> handler(Peer node) {
    return handlers.computeIfAbsent(node, first -> new CompletableFuture<>());
  }
}
