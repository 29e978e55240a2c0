package dev.strum.client;

import java.util.concurrent.CancellationException;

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
}
