package dev.strum.engine.harness;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Executor;

/** Runs turns on the caller's thread, in an order that a seed decides. */
public final class ShuffledExecutor implements Executor {
  private final List<Runnable> queued = new ArrayList<>();
  private final Random random;

  public ShuffledExecutor(Random random) {
    this.random = random;
  }

  @Override
  public void execute(Runnable turn) {
    queued.add(turn);
  }

  public void runUntilIdle() {
    while (!queued.isEmpty()) {
      queued.remove(random.nextInt(queued.size())).run();
    }
  }
}
