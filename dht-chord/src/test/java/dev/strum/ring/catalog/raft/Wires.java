package dev.strum.ring.catalog.raft;

import com.google.protobuf.ByteString;
import dev.strum.proto.CatalogCall;
import dev.strum.proto.Messages;
import dev.strum.ring.Calls;
import dev.strum.ring.NodeId;
import dev.strum.ring.Peer;
import dev.strum.ring.Ring;
import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * A network within the process, with a ring that sees at once who can be reached. The ring
 * remembers no addresses, which is the worst that it may do.
 */
final class Wires implements AutoCloseable {
  private final ExecutorService network = Executors.newFixedThreadPool(2);
  private final Map<NodeId, Socket> sockets = new ConcurrentHashMap<>();
  private volatile Set<NodeId> cutOff = Set.of();
  private volatile Predicate<CatalogCall> losesReply = call -> false;
  private volatile BiPredicate<NodeId, CatalogCall> refuses = (recipient, call) -> false;
  private volatile Consumer<CatalogCall> tap = call -> {};

  Socket plug(Peer peer) {
    Socket socket = new Socket(peer);
    sockets.put(peer.id(), socket);
    return socket;
  }

  /** Calls between these nodes and the rest vanish. An empty side heals. */
  void partition(Set<NodeId> side) {
    cutOff = side;
  }

  /** Breaks the connection of these calls after they have been handled. */
  void loseReplies(Predicate<CatalogCall> which) {
    losesReply = which;
  }

  /** Fails these calls before they reach their recipients. */
  void refuse(BiPredicate<NodeId, CatalogCall> which) {
    refuses = which;
  }

  /** Shows each call as it is made. */
  void tap(Consumer<CatalogCall> tap) {
    this.tap = tap;
  }

  @Override
  public void close() {
    network.shutdownNow();
  }

  /** One start of one node. */
  final class Socket implements Calls, Ring {
    private final Peer self;
    private final CompletableFuture<ByteString> reset = new CompletableFuture<>();
    private volatile boolean listed = true;
    private volatile Handler handler;
    private volatile CompletableFuture<Void> awake = CompletableFuture.completedFuture(null);

    private Socket(Peer self) {
      this.self = self;
    }

    void unplug() {
      sockets.remove(self.id(), this);
      reset.completeExceptionally(new IOException("connection reset"));
    }

    /** Has the ring leave it out, as it does a node that has long been silent. */
    void unlist() {
      listed = false;
    }

    /** Holds back all that it sends and is sent, to arrive late. */
    void pause() {
      awake = new CompletableFuture<>();
    }

    void resume() {
      awake.complete(null);
    }

    @Override
    public void serve(String method, Handler handler) {
      this.handler = handler;
    }

    @Override
    public CompletableFuture<ByteString> call(
        Peer recipient, String method, ByteString request, Duration timeout) {
      CatalogCall call = Messages.parse(CatalogCall.parser(), request);
      tap.accept(call);
      Socket other = sockets.get(recipient.id());
      if (refuses.test(recipient.id(), call)
          || other == null
          || other.handler == null
          || !other.self.equals(recipient)) {
        return CompletableFuture.failedFuture(new IOException("connection refused"));
      }
      return carry(other, request)
          .thenCompose(arrived -> other.handler.answer(self, arrived))
          .thenCompose(
              reply ->
                  losesReply.test(call)
                      ? CompletableFuture.failedFuture(new IOException("connection reset"))
                      : carry(other, reply))
          .applyToEither(other.reset, reply -> reply)
          .orTimeout(timeout.toNanos(), TimeUnit.NANOSECONDS);
    }

    @Override
    public CompletableFuture<List<Peer>> followers(NodeId position, int count) {
      return CompletableFuture.completedFuture(
          sockets.values().stream()
              .filter(socket -> socket.listed && reaches(socket))
              .map(socket -> socket.self)
              .sorted(
                  Comparator.comparing(
                      peer -> position.distanceTo(peer.id()), Long::compareUnsigned))
              .limit(count)
              .toList());
    }

    @Override
    public CompletableFuture<List<Peer>> members() {
      return followers(self.id(), Integer.MAX_VALUE);
    }

    @Override
    public Optional<Peer> peer(NodeId id) {
      return Optional.empty();
    }

    private CompletableFuture<ByteString> carry(Socket other, ByteString bytes) {
      if (bytes.size() > MAX_BYTES) {
        throw new AssertionError("a call of " + bytes.size() + " bytes");
      }
      return CompletableFuture.allOf(awake, other.awake)
          .thenComposeAsync(
              both -> {
                if (!isPlugged() || !other.isPlugged()) {
                  return CompletableFuture.failedFuture(new IOException("connection reset"));
                }
                return reaches(other)
                    ? CompletableFuture.completedFuture(bytes)
                    : new CompletableFuture<>();
              },
              network);
    }

    private boolean isPlugged() {
      return sockets.get(self.id()) == this;
    }

    private boolean reaches(Socket other) {
      Set<NodeId> side = cutOff;
      return side.contains(self.id()) == side.contains(other.self.id());
    }
  }
}
