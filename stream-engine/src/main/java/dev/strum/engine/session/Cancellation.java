package dev.strum.engine.session;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;

/** Ends one run of a script, from any thread, whether or not it has begun. */
public final class Cancellation {
  /** An action that is waiting for the cancellation. Closing withdraws it. */
  interface Hook extends AutoCloseable {
    @Override
    void close();
  }

  private final List<Runnable> actions = new ArrayList<>();
  private boolean cancelled;

  /** Returns at once. A sink that is waiting for its client must be released by its owner. */
  public synchronized void cancel() {
    cancelled = true;
    actions.forEach(Runnable::run);
    actions.clear();
  }

  synchronized void check() {
    if (cancelled) {
      throw new CancellationException("the script was cancelled");
    }
  }

  /** Runs an action, which must not block, on cancellation or at once if that has come. */
  synchronized Hook whenCancelled(Runnable action) {
    if (cancelled) {
      action.run();
    } else {
      actions.add(action);
    }
    return () -> withdraw(action);
  }

  private synchronized void withdraw(Runnable action) {
    actions.remove(action);
  }
}
