package dev.strum.engine.connector;

import com.google.common.base.Throwables;
import com.google.common.collect.ImmutableList;
import com.google.common.util.concurrent.Uninterruptibles;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Works through a sequence of inputs on several threads, a bounded way ahead of one consumer, and
 * hands over the results in the inputs' order. A failure keeps its place in that order too, so the
 * one reported does not depend on how the threads ran.
 *
 * @param <I> an input
 * @param <R> its result
 */
public final class ReadAhead<I, R> implements AutoCloseable {
  private static final int RESULTS_PER_THREAD = 8;

  /** The sequence of inputs. Calls come from one thread at a time, and may wait. */
  @FunctionalInterface
  public interface Inputs<I> {
    /** The next input, or nothing at the end. */
    @Nullable I next();
  }

  private final Inputs<I> inputs;
  private final Runnable wake;
  private final List<Thread> threads;

  /** A slot for each input taken and not yet handed over. One that holds nothing is the end. */
  private final BlockingQueue<CompletableFuture<@Nullable R>> slots;

  private final Object inputLock = new Object();
  private volatile boolean stopped;

  private ReadAhead(
      Inputs<I> inputs, Supplier<Function<I, R>> workers, int threadCount, Runnable wake) {
    this.inputs = inputs;
    this.wake = wake;
    slots = new ArrayBlockingQueue<>(threadCount * RESULTS_PER_THREAD);
    threads =
        Stream.generate(workers)
            .limit(threadCount)
            .map(worker -> new Thread(() -> run(worker), "strum-read-ahead"))
            .collect(ImmutableList.toImmutableList());
  }

  /**
   * Starts the threads.
   *
   * @param workers makes the function that one thread applies, which may thus keep scratch space
   * @param wake is run whenever {@link #isReady} may have become true
   */
  public static <I, R> ReadAhead<I, R> start(
      Inputs<I> inputs, Supplier<Function<I, R>> workers, int threadCount, Runnable wake) {
    ReadAhead<I, R> readAhead = new ReadAhead<>(inputs, workers, threadCount, wake);
    for (Thread thread : readAhead.threads) {
      // A read of standard input cannot be interrupted, and must not keep the process alive.
      thread.setDaemon(true);
      thread.start();
    }
    return readAhead;
  }

  /** Whether {@link #take} would return without waiting. */
  public boolean isReady() {
    CompletableFuture<@Nullable R> next = slots.peek();
    return next != null && next.isDone();
  }

  /** Waits for the next result, or throws its failure. Nothing marks the end, and comes once. */
  public @Nullable R take() {
    try {
      return Uninterruptibles.takeUninterruptibly(slots).join();
    } catch (CompletionException e) {
      if (e.getCause() != null) {
        Throwables.throwIfUnchecked(e.getCause());
      }
      throw e;
    }
  }

  /** Tells the threads to stop, without waiting for them. */
  @Override
  public void close() {
    stopped = true;
    threads.forEach(Thread::interrupt);
  }

  private void run(Function<I, R> worker) {
    while (!stopped) {
      CompletableFuture<@Nullable R> slot = new CompletableFuture<>();
      try {
        I input = claimInput(slot);
        slot.complete(input == null ? null : worker.apply(input));
      } catch (InterruptedException e) {
        return;
      } catch (RuntimeException | Error e) {
        stopped = true;
        slot.completeExceptionally(e);
      }
      wake.run();
    }
  }

  private @Nullable I claimInput(CompletableFuture<@Nullable R> slot) throws InterruptedException {
    synchronized (inputLock) {
      if (stopped) {
        return null;
      }
      slots.put(slot);
      I input = null;
      try {
        input = inputs.next();
        return input;
      } finally {
        if (input == null) {
          stopped = true;
        }
      }
    }
  }
}
