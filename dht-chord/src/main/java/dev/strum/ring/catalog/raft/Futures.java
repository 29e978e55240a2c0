package dev.strum.ring.catalog.raft;

import dev.strum.ring.catalog.Arcs;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

final class Futures {
  private Futures() {}

  static <T> CompletableFuture<List<T>> all(List<CompletableFuture<T>> futures) {
    return CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new))
        .thenApply(done -> futures.stream().map(CompletableFuture::join).toList());
  }

  static <T> CompletableFuture<List<T>> forEachArc(IntFunction<CompletableFuture<T>> work) {
    return all(IntStream.range(0, Arcs.COUNT).mapToObj(work).toList());
  }

  /** Blocks, and gives nothing if the future fails. */
  static <T> Optional<T> await(CompletableFuture<T> future) throws InterruptedException {
    try {
      return Optional.of(future.get());
    } catch (ExecutionException e) {
      return Optional.empty();
    }
  }

  static CompletableFuture<@Nullable Void> after(Duration delay) {
    return new CompletableFuture<@Nullable Void>()
        .completeOnTimeout(null, delay.toNanos(), TimeUnit.NANOSECONDS);
  }
}
