package dev.strum.log.store;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;

/**
 * Notices a disk that hangs. Its node would go on answering its peers, which would therefore never
 * take over its logs. Time is counted in ticks, so a process that was paused blames nothing.
 */
final class Watchdog {
  private static final int TICKS = 20;

  private static final class Watch {
    private final Consumer<Exception> alarm;
    private int ticks;

    Watch(Consumer<Exception> alarm) {
      this.alarm = alarm;
    }
  }

  private final Map<Thread, Watch> watches = new ConcurrentHashMap<>();
  private final ScheduledExecutorService timer;
  private final Duration limit;

  Watchdog(ScheduledExecutorService timer, Duration limit) {
    this.timer = timer;
    this.limit = limit;
  }

  void start() {
    long tickNanos = limit.toNanos() / TICKS;
    var unused =
        timer.scheduleWithFixedDelay(this::tick, tickNanos, tickNanos, TimeUnit.NANOSECONDS);
  }

  /** Does work on this thread. If that passes the limit, another thread raises the alarm. */
  <T> T watch(Callable<T> work, Consumer<Exception> alarm) throws Exception {
    watches.put(Thread.currentThread(), new Watch(alarm));
    try {
      return work.call();
    } finally {
      watches.remove(Thread.currentThread());
    }
  }

  private void tick() {
    for (Watch watch : watches.values()) {
      if (watch.ticks++ == TICKS) {
        watch.alarm.accept(
            new TimeoutException("the disk has not answered for " + limit.toSeconds() + " s"));
      }
    }
  }
}
