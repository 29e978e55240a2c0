package dev.strum.ring.catalog.raft;

import dev.strum.ring.Async;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What Raft's own threads need beyond {@link Async}. */
final class Futures {
  private Futures() {}

  static <T> CompletableFuture<List<T>> forEachArc(
      int count, IntFunction<CompletableFuture<T>> work) {
    return Async.all(IntStream.range(0, count).mapToObj(work).toList());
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
