package dev.strum.engine.query;

import com.google.common.base.Throwables;
import com.google.common.collect.Comparators;
import dev.strum.columns.UserException;
import dev.strum.log.NoSuchLogException;
import dev.strum.ring.Async;
import dev.strum.ring.Host;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Requests that may be repeated, and are until they succeed or the work they are for is given up.
 * Any thread may use it.
 */
public final class Errands implements AutoCloseable {
  private static final Duration FIRST_PAUSE = Duration.ofMillis(4);
  private static final Duration LONGEST_PAUSE = Duration.ofMillis(250);

  private final Host host;

  private final Set<Runnable> cancellations = new LinkedHashSet<>();
  private volatile boolean closed;
  private volatile @Nullable Throwable trouble;

  public Errands(Host host) {
    this.host = host;
  }

  /**
   * Tries until it succeeds. The future completes on the host's thread, and never after {@link
   * #close}. It fails only for a cause that no retry would cure, or if the request throws.
   */
  public <T> CompletableFuture<T> insist(Supplier<CompletableFuture<T>> request) {
    var result = new CompletableFuture<T>();
    attempt(request, FIRST_PAUSE, result);
    return result;
  }

  /** One errand that is given up after a time, and then fails as its last try did. */
  public static <T> CompletableFuture<T> insistFor(
      Host host, Duration patience, Supplier<CompletableFuture<T>> request) {
    Errands errands = new Errands(host);
    CompletableFuture<T> result = errands.insist(request);
    Runnable giveUp =
        () -> {
          errands.close();
          result.completeExceptionally(
              new TimeoutException(errands.trouble().orElse("no answer came")));
        };
    host.execute(
        () -> {
          Host.Alarm alarm = host.schedule(patience, giveUp);
          var unused = result.whenComplete((value, failure) -> alarm.cancel());
        });
    return result;
  }

  /** Runs work on the host's thread, which alone may ask, unless this is closed by then. */
  public void after(Duration delay, Runnable work) {
    host.schedule(
        delay,
        () -> {
          if (!closed) {
            work.run();
          }
        });
  }

  /** Runs an action, on any thread, if this is closed before some work has ended. */
  public void ifClosedBefore(CompletableFuture<?> end, Runnable action) {
    boolean wasClosed;
    synchronized (cancellations) {
      wasClosed = closed;
      cancellations.add(action);
    }
    if (wasClosed) {
      action.run();
    }
    var unused =
        end.whenComplete(
            (value, failure) -> {
              synchronized (cancellations) {
                cancellations.remove(action);
              }
            });
  }

  public boolean isClosed() {
    return closed;
  }

  /** Why the latest try failed, if it did. */
  public Optional<String> trouble() {
    return Optional.ofNullable(trouble).map(Async::describe);
  }

  @Override
  public void close() {
    List<Runnable> open;
    synchronized (cancellations) {
      closed = true;
      open = List.copyOf(cancellations);
      cancellations.clear();
    }
    open.forEach(Runnable::run);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Both outcomes are handled.
  private <T> void attempt(
      Supplier<CompletableFuture<T>> request, Duration pause, CompletableFuture<T> result) {
    if (closed) {
      return;
    }
    CompletableFuture<T> answer;
    try {
      answer = request.get();
    } catch (RuntimeException fault) {
      // On a retry this is the host's thread, which one query's fault must not stop.
      host.execute(() -> after(Duration.ZERO, () -> result.completeExceptionally(fault)));
      return;
    }
    ifClosedBefore(answer, () -> answer.cancel(false));
    answer.whenCompleteAsync(
        (value, failure) -> {
          trouble = failure;
          if (closed) {
            return;
          }
          if (failure == null) {
            result.complete(value);
          } else if (isFinal(failure)) {
            result.completeExceptionally(failure);
          } else {
            Duration longer = Comparators.min(pause.multipliedBy(2), LONGEST_PAUSE);
            after(pause, () -> attempt(request, longer, result));
          }
        },
        host);
  }

  private static boolean isFinal(Throwable failure) {
    return Throwables.getCausalChain(failure).stream()
        .anyMatch(cause -> cause instanceof UserException || cause instanceof NoSuchLogException);
  }
}
