package dev.strum.ring;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Finds a vicinity by lookups, since Chord knows only one predecessor. The span is doubled until it
 * has enough nodes, and halved while a quarter of it has, so that one node's coming and going
 * cannot change it back and forth.
 */
final class SurveyedVicinity implements Vicinity {
  private static final Duration PERIOD = Duration.ofSeconds(5);
  private static final Duration JOIN_POLL = Duration.ofMillis(100);

  /** A node whose first lookups meet dead nodes begins with the whole ring. */
  private static final Duration PATIENCE = Duration.ofSeconds(1);

  /** Half the ring would save too little. */
  private static final int WHOLE_BITS = NodeId.BITS - 1;

  private final Host host;
  private final Ring ring;
  private final List<Consumer<Span>> listeners = new ArrayList<>();

  /** The span has two to the power of this positions. */
  private int bits = WHOLE_BITS;

  private @Nullable Span span;

  SurveyedVicinity(Host host, Ring ring) {
    this.host = host;
    this.ring = ring;
  }

  @Override
  public void follow(Consumer<Span> listener) {
    listeners.add(listener);
    if (span != null) {
      listener.accept(span);
    } else if (listeners.size() == 1) {
      beginOnceJoined();
    }
  }

  private void beginOnceJoined() {
    Outcomes.on(
        host,
        ring.followers(host.self().id(), 1),
        joined -> {
          host.schedule(PATIENCE, () -> adopt(bits));
          survey();
        },
        failure -> host.schedule(JOIN_POLL, this::beginOnceJoined));
  }

  private void survey() {
    Outcomes.onOrStop(
        host,
        widened(bits).thenCompose(this::narrowed).exceptionally(lost -> bits),
        found -> {
          adopt(found);
          host.schedule(Beat.untilNext(PERIOD, host.systemMicros()), this::survey);
        });
  }

  private CompletableFuture<Integer> widened(int from) {
    return from == WHOLE_BITS
        ? completedFuture(from)
        : hasEnough(from).thenCompose(has -> has ? completedFuture(from) : widened(from + 1));
  }

  private CompletableFuture<Integer> narrowed(int from) {
    return hasEnough(from - 2).thenCompose(has -> has ? narrowed(from - 1) : completedFuture(from));
  }

  private CompletableFuture<Boolean> hasEnough(int spanBits) {
    Span tried = spanOf(spanBits);
    return ring.followers(tried.first(), Ring.MAX_FOLLOWERS)
        .thenApply(
            nodes ->
                nodes.stream()
                        .map(Peer::id)
                        .filter(node -> tried.contains(node) && !node.equals(host.self().id()))
                        .count()
                    == Ring.MAX_FOLLOWERS);
  }

  private void adopt(int foundBits) {
    bits = foundBits;
    Span found = spanOf(bits);
    if (!found.equals(span)) {
      span = found;
      List.copyOf(listeners).forEach(listener -> listener.accept(found));
    }
  }

  private Span spanOf(int spanBits) {
    long length = 1L << spanBits;
    return spanBits == WHOLE_BITS
        ? Span.WHOLE
        : new Span(host.self().id().plus(1 - length), length);
  }
}
