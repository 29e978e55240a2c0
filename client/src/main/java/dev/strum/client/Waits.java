package dev.strum.client;

import dev.strum.columns.UserException;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** Waits on behalf of a caller, who may be interrupted. */
final class Waits {
  @FunctionalInterface
  interface Wait {
    void run() throws InterruptedException;
  }

  private Waits() {}

  static void interruptibly(Wait wait) {
    try {
      wait.run();
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      throw new CancellationException("the thread was interrupted");
    }
  }

  /** Has work wait on a thread of its own, which does not keep the program alive. */
  static void inBackground(String threadName, Runnable work) {
    Thread thread = new Thread(work, threadName);
    thread.setDaemon(true);
    thread.start();
  }

  /** Each caller gets an exception of its own, since try-with-resources may join two of them. */
  static void rethrow(@Nullable RuntimeException failure) {
    if (failure instanceof UserException fault) {
      throw new UserException(fault.category(), String.valueOf(fault.getMessage()));
    }
    if (failure != null) {
      throw new StrumException(String.valueOf(failure.getMessage()));
    }
  }
}
