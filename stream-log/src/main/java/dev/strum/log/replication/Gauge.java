package dev.strum.log.replication;

import dev.strum.log.placement.Roll;
import dev.strum.log.store.Space;
import dev.strum.log.store.Store;
import dev.strum.ring.Host;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.OptionalDouble;

/** Watches the store's room, tells the ring when it runs out, and foresees when it will. */
final class Gauge {
  private static final Duration PERIOD = Duration.ofMillis(500);
  private static final Duration SAMPLE_PERIOD = Duration.ofSeconds(10);
  private static final int MAX_SAMPLES = 360;

  private record Sample(long nanos, long usedBytes) {}

  private final Host host;
  private final Store store;
  private final Roll roll;
  private final Deque<Sample> samples = new ArrayDeque<>();
  private boolean isRunning;

  Gauge(Host host, Store store, Roll roll) {
    this.host = host;
    this.store = store;
    this.roll = roll;
  }

  /** A ring that has no logs has no need of it. */
  void ensureRunning() {
    if (!isRunning) {
      isRunning = true;
      tick();
    }
  }

  OptionalDouble daysUntilFull() {
    Sample oldest = samples.peekFirst();
    Space space = store.space();
    if (oldest == null || samples.size() < 2 || space.usedBytes() <= oldest.usedBytes) {
      return OptionalDouble.empty();
    }
    double days = (double) (host.elapsedNanos() - oldest.nanos) / Duration.ofDays(1).toNanos();
    long roomBytes = Math.max(0, space.freeBytes() - space.reservedBytes());
    return OptionalDouble.of(days * roomBytes / (space.usedBytes() - oldest.usedBytes));
  }

  private void tick() {
    host.schedule(PERIOD, this::tick);
    Space space = store.space();
    roll.setFull(space.isFull());
    long nowNanos = host.elapsedNanos();
    if (samples.isEmpty() || nowNanos - samples.getLast().nanos >= SAMPLE_PERIOD.toNanos()) {
      samples.add(new Sample(nowNanos, space.usedBytes()));
      if (samples.size() > MAX_SAMPLES) {
        samples.remove();
      }
    }
  }
}
