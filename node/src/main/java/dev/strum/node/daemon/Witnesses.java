package dev.strum.node.daemon;

import com.google.common.cache.CacheBuilder;
import com.google.protobuf.ByteString;
import com.google.protobuf.UInt64Value;
import dev.strum.proto.Messages;
import dev.strum.ring.Calls;
import dev.strum.ring.Peer;
import dev.strum.ring.Ring;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/**
 * Catches a data folder that has been put back from an older copy, and so has forgotten writes and
 * votes that its node gave. A folder has an age, which rises on disk as the node runs and is then
 * told to its neighbours. A neighbour can thus know of a higher age only if the disk has gone back.
 */
final class Witnesses {
  private static final String TELL = "node.age";
  private static final Duration PERIOD = Duration.ofSeconds(10);
  private static final int MAX_WITNESSED = 128;

  private final DataFolder folder;
  private final Calls calls;
  private final CompletableFuture<Void> ended;
  private final Map<Long, Long> witnessed =
      CacheBuilder.newBuilder().maximumSize(MAX_WITNESSED).<Long, Long>build().asMap();
  private volatile List<Peer> neighbours = List.of();

  /** Fails {@code ended} if the folder turns out to be old. */
  Witnesses(DataFolder folder, Calls calls, CompletableFuture<Void> ended) {
    this.folder = folder;
    this.calls = calls;
    this.ended = ended;
    witnessed.putAll(folder.state().getWitnessedAgesMap());
  }

  /** Asks all whom the folder knows. Completes when each has answered or failed to. */
  CompletableFuture<Void> check(List<Peer> seeds) {
    var book = folder.state().getBookList().stream().map(Peer::from).toList();
    return CompletableFuture.allOf(tell(book), tell(seeds));
  }

  @SuppressWarnings("FutureReturnValueIgnored") // It ends with the executor.
  void start(Peer self, Ring ring, ScheduledExecutorService executor) {
    calls.serve(TELL, (caller, age) -> CompletableFuture.completedFuture(witness(caller, age)));
    executor.scheduleWithFixedDelay(
        () -> {
          grow();
          ring.followers(self.id(), Ring.MAX_FOLLOWERS)
              .thenCompose(
                  found -> {
                    neighbours = found.stream().filter(peer -> !peer.equals(self)).toList();
                    return tell(neighbours);
                  });
        },
        0,
        PERIOD.toMillis(),
        TimeUnit.MILLISECONDS);
  }

  /** Outdates every copy that was made while the node ran. */
  CompletableFuture<Void> stop() {
    grow();
    return tell(neighbours);
  }

  /** A folder that is known to be old must not grow, or it would pass for new in the end. */
  private void grow() {
    try {
      if (!ended.isDone()) {
        folder.update(
            state ->
                state
                    .setAge(state.getAge() + 1)
                    .clearWitnessedAges()
                    .putAllWitnessedAges(witnessed));
      }
    } catch (UncheckedIOException failure) {
      ended.completeExceptionally(failure);
    }
  }

  private CompletableFuture<Void> tell(List<Peer> peers) {
    ByteString age = UInt64Value.of(folder.state().getAge()).toByteString();
    return CompletableFuture.allOf(
        peers.stream()
            .map(
                peer ->
                    calls
                        .call(peer, TELL, age, PERIOD)
                        .thenAccept(highest -> compare(peer, read(highest)))
                        .exceptionally(silent -> null))
            .toArray(CompletableFuture<?>[]::new));
  }

  private ByteString witness(Peer caller, ByteString age) {
    return UInt64Value.of(witnessed.merge(caller.id().bits(), read(age), Math::max)).toByteString();
  }

  private void compare(Peer witness, long highestAge) {
    if (highestAge > folder.state().getAge()) {
      ended.completeExceptionally(
          folder.refusal(
              "is an old copy, for %s has seen a later state of it; run 'strum forget %s', and join with an empty folder"
                  .formatted(witness.name(), folder.state().getSelf().getName())));
    }
  }

  private static long read(ByteString age) {
    return Messages.parse(UInt64Value.parser(), age).getValue();
  }
}
