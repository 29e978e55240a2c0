package dev.strum.ring;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Brings futures' outcomes to the host's thread. A future's own stages would swallow what the work
 * throws, where a broken invariant must stop the node.
 */
public final class Outcomes {
  private Outcomes() {}

  public static <T> void on(
      Executor host,
      CompletableFuture<T> future,
      Consumer<T> onSuccess,
      Consumer<Throwable> onFailure) {
    var unused =
        future.whenComplete(
            (value, failure) ->
                host.execute(
                    failure == null
                        ? () -> onSuccess.accept(value)
                        : () -> onFailure.accept(failure)));
  }

  /** Like {@code thenApplyAsync}. */
  public static <T, R> CompletableFuture<R> map(
      Host host, CompletableFuture<T> future, Function<T, R> work) {
    var result = new CompletableFuture<R>();
    on(host, future, value -> result.complete(work.apply(value)), result::completeExceptionally);
    return result;
  }

  /** Begins work on a thread, and gives the outcome of the future that it makes. */
  public static <T> CompletableFuture<T> begin(
      Executor thread, Supplier<CompletableFuture<T>> work) {
    var begun = new CompletableFuture<CompletableFuture<T>>();
    thread.execute(() -> begun.complete(work.get()));
    return begun.thenCompose(Function.identity());
  }

  /** A copy that fails, with a complaint, unless the future completes within a limit. */
  public static <T> CompletableFuture<T> within(
      Host host, CompletableFuture<T> future, Duration limit, String complaint) {
    CompletableFuture<T> limited = future.copy();
    if (!limited.isDone()) {
      host.execute(
          () -> {
            Host.Alarm alarm =
                host.schedule(
                    limit, () -> limited.completeExceptionally(new TimeoutException(complaint)));
            on(host, limited, done -> alarm.cancel(), failure -> alarm.cancel());
          });
    }
    return limited;
  }

  /** For a future whose failure must stop the node. */
  public static <T> void onOrStop(Host host, CompletableFuture<T> future, Consumer<T> onSuccess) {
    on(
        host,
        future,
        onSuccess,
        failure -> {
          throw new IllegalStateException(failure.getMessage(), failure);
        });
  }
}
