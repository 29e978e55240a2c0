package dev.strum.engine.coordinator;

import dev.strum.engine.query.Errands;
import dev.strum.ring.Host;
import java.time.Duration;
import java.util.function.LongConsumer;

/**
 * Says when a query takes its checkpoints, one at a time. Results wait for one, so it follows them
 * as soon as the cost of the last allows. Other progress is saved at leisure, and an idle query
 * takes none. Use it on the host's thread.
 */
final class Cadence {
  /** Results come in bursts. This lets one be covered whole, and reach eager readers first. */
  private static final long GATHERING_NANOS = Duration.ofMillis(40).toNanos();

  private static final long LEISURE_NANOS = Duration.ofSeconds(1).toNanos();

  /** About ten times what it takes to encode, copy and store a byte. */
  private static final long PAUSE_NANOS_PER_BYTE = 60;

  /** About what reloading takes, so that state past the budget leaves half the time for input. */
  private static final long PAUSE_NANOS_PER_RELOADED_BYTE = 3;

  /**
   * Each checkpoint drains the tasks' channels. Results that are late already gain more from a
   * query that catches up sooner, and so wait for this much of their lateness again.
   */
  private static final int LAGS_PER_PAUSE = 8;

  private static final long MAX_LAG_PAUSE_NANOS = Duration.ofMillis(500).toNanos();

  /** How much a checkpoint is wanted. */
  private enum Need {
    NONE,
    LEISURELY,
    URGENT,
    /** A move waits for it, and is short, so it is not paced. */
    IMMEDIATE
  }

  private final Host host;
  private final Pacer pacer;
  private final Errands errands;
  private final LongConsumer takeCheckpoint;
  private boolean taking = true;
  private long next;
  private Need need = Need.NONE;
  private long finishedNanos;
  private long costNanos;
  private long lagPauseNanos;

  /** The latest checkpoint that has the end of a backlog to cover. */
  private long caughtUpAt;

  Cadence(Host host, Pacer pacer, Errands errands, LongConsumer takeCheckpoint) {
    this.host = host;
    this.pacer = pacer;
    this.errands = errands;
    this.takeCheckpoint = takeCheckpoint;
  }

  /** Takes the first checkpoint at once. */
  void begin(long number) {
    next = number;
    take();
  }

  /** Asks for a checkpoint, unless it has begun. */
  void want(long number, boolean urgent) {
    if (number >= next) {
      raise(urgent ? Need.URGENT : Need.LEISURELY);
    }
  }

  /** A source has no backlog left by this checkpoint, so its results gain nothing by waiting. */
  void caughtUp(long number) {
    if (number >= next && number > caughtUpAt) {
      caughtUpAt = number;
      schedule();
    }
  }

  /** Asks for the next checkpoint to begin as soon as it can. */
  void hurry() {
    raise(Need.IMMEDIATE);
  }

  /**
   * The checkpoint that was being taken is committed.
   *
   * @param lag how long the input of its results had been stored, or zero if it had no results
   */
  void finished(long storedBytes, long reloadedBytes, Duration lag) {
    taking = false;
    finishedNanos = host.elapsedNanos();
    costNanos =
        Math.min(storedBytes * PAUSE_NANOS_PER_BYTE, LEISURE_NANOS)
            + reloadedBytes * PAUSE_NANOS_PER_RELOADED_BYTE;
    lagPauseNanos = Math.min(lag.dividedBy(LAGS_PER_PAUSE).toNanos(), MAX_LAG_PAUSE_NANOS);
    schedule();
  }

  private void raise(Need wanted) {
    if (wanted.compareTo(need) > 0) {
      need = wanted;
      schedule();
    }
  }

  private void schedule() {
    if (taking || need == Need.NONE) {
      return;
    }
    long number = next;
    boolean urgent = need == Need.URGENT;
    long pauseNanos = Math.max(costNanos, number > caughtUpAt ? lagPauseNanos : 0);
    long rested = host.elapsedNanos() - finishedNanos;
    if (need == Need.IMMEDIATE) {
      errands.after(Duration.ZERO, () -> takeIfNext(number));
      return;
    }
    errands.after(
        Duration.ofNanos(
            Math.max(GATHERING_NANOS, Math.max(pauseNanos, urgent ? 0 : LEISURE_NANOS) - rested)),
        () -> {
          if (next == number) {
            pacer.await(urgent, () -> takeIfNext(number));
          }
        });
  }

  /** A greater need may have had it taken meanwhile. */
  private boolean takeIfNext(long number) {
    boolean isNext = next == number && !errands.isClosed();
    if (isNext) {
      take();
    }
    return isNext;
  }

  private void take() {
    taking = true;
    need = Need.NONE;
    takeCheckpoint.accept(next++);
  }
}
