package dev.strum.ring;

import com.google.common.base.Throwables;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Help with futures, for any thread. */
public final class Async {
  private Async() {}

  /** Completes once all have, and then fails if any did. */
  public static CompletableFuture<Void> whenAll(
      Collection<? extends CompletableFuture<?>> futures) {
    return CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new));
  }

  /** As {@link #whenAll}, with their values in order. */
  public static <T> CompletableFuture<List<T>> all(List<CompletableFuture<T>> futures) {
    return whenAll(futures)
        .thenApply(done -> futures.stream().map(CompletableFuture::join).toList());
  }

  /** Completes on the host's thread. */
  public static CompletableFuture<Void> after(Host host, Duration delay) {
    CompletableFuture<Void> passed = new CompletableFuture<>();
    host.execute(() -> host.schedule(delay, () -> passed.complete(null)));
    return passed;
  }

  /** Gives a value in place of one kind of failure. */
  public static <T> CompletableFuture<T> catching(
      CompletableFuture<T> future, Class<? extends Throwable> kind, T instead) {
    return future.exceptionallyCompose(
        failure ->
            kind.isInstance(cause(failure))
                ? CompletableFuture.completedFuture(instead)
                : CompletableFuture.failedFuture(failure));
  }

  /** A failure as it was thrown, and not as a later stage reports it. */
  public static Throwable cause(Throwable failure) {
    Throwable cause = failure.getCause();
    return failure instanceof CompletionException && cause != null ? cause : failure;
  }

  /** A failure's first cause, in words. */
  public static String describe(Throwable failure) {
    Throwable cause = Throwables.getRootCause(failure);
    return Objects.requireNonNullElse(cause.getMessage(), cause.toString());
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
