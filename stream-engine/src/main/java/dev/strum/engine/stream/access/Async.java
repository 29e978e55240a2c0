package dev.strum.engine.stream.access;

import com.google.common.base.Throwables;
import dev.strum.ring.Host;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Help with futures, for any thread. */
public final class Async {
  private Async() {}

  public static <T> CompletableFuture<List<T>> all(List<CompletableFuture<T>> futures) {
    return CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new))
        .thenApply(done -> futures.stream().map(CompletableFuture::join).toList());
  }

  /** Completes on the host's thread. */
  public static CompletableFuture<Void> after(Host host, Duration delay) {
    CompletableFuture<Void> passed = new CompletableFuture<>();
    host.execute(() -> host.schedule(delay, () -> passed.complete(null)));
    return passed;
  }

  /** A failure as it was thrown, and not as a later stage reports it. */
  public static Throwable cause(Throwable failure) {
    Throwable cause = failure.getCause();
    return failure instanceof CompletionException && cause != null ? cause : failure;
  }

  /** Blocks, and throws the future's own failure. */
  public static <T> T await(CompletableFuture<T> future) {
    try {
      return future.join();
    } catch (CompletionException failure) {
      Throwables.throwIfUnchecked(cause(failure));
      throw failure;
    }
  }
}
