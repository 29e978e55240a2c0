package dev.strum.engine.session.execution;

import com.google.common.base.Throwables;
import dev.strum.ring.Async;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Ends one run of a script, from any thread, whether or not it has begun. */
public final class Cancellation {
  /** An action that is waiting for the cancellation. Closing withdraws it. */
  public interface Hook extends AutoCloseable {
    @Override
    void close();
  }

  private final List<Runnable> actions = new ArrayList<>();
  private volatile @Nullable Throwable cause;

  /** Returns at once. A sink that is waiting for its client must be released by its owner. */
  public void cancel() {
    fail(new CancellationException("the script was cancelled"));
  }

  /** Ends the script with this failure, unless it has one already. */
  public synchronized void fail(Throwable failure) {
    if (cause == null) {
      cause = failure;
      List.copyOf(actions).forEach(Runnable::run);
    }
  }

  /** Throws whatever has ended the script. */
  public void check() {
    Throwable failure = cause;
    if (failure != null) {
      throw unwrapped(failure);
    }
  }

  /** Runs an action, which must not block, on cancellation or at once if that has come. */
  public synchronized Hook whenCancelled(Runnable action) {
    if (cause != null) {
      action.run();
    }
    actions.add(action);
    return () -> withdraw(action);
  }

  /** Waits for a result, and throws a failure as it was first thrown. The work is not cancelled. */
  public <T extends @Nullable Object> T await(CompletableFuture<T> work) {
    CompletableFuture<T> wait = work.copy();
    Hook hook = whenCancelled(() -> wait.cancel(false));
    try (hook) {
      return wait.join();
    } catch (CancellationException | CompletionException failure) {
      check();
      throw unwrapped(failure);
    }
  }

  public void pause(Duration time) {
    await(new CompletableFuture<>().completeOnTimeout(true, time.toNanos(), TimeUnit.NANOSECONDS));
  }

  private synchronized void withdraw(Runnable action) {
    actions.remove(action);
  }

  private static RuntimeException unwrapped(Throwable failure) {
    Throwable first = Async.cause(failure);
    Throwables.throwIfUnchecked(first);
    return new CompletionException(first);
  }
}
